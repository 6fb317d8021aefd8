#include "efakit/composite.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "data/rows.hpp"
#include "efakit/conventions.hpp"
#include "linalg/products.hpp"
#include "model/fit.hpp"
#include "rotation/rotate.hpp"

namespace efakit {
namespace {

/// +1 for an indicator where more is better, and -1 where less is.
VectorXd directions(Index n_variables, const std::vector<Index>& less_is_better) {
  VectorXd signs = VectorXd::Ones(n_variables);
  for (const Index indicator : less_is_better) {
    if (indicator < 0 || indicator >= n_variables) {
      throw InputError(Kind::option, "less_is_better names column " + std::to_string(indicator) +
                                         ", but there are " + std::to_string(n_variables) + " variables.");
    }
    signs[indicator] = -1;
  }
  return signs;
}

/// -1 for each factor that has to be turned round so that higher means better.
VectorXd factor_signs(const Matrix& loadings, const VectorXd& directions) {
  const MatrixXd directed = directions.asDiagonal() * map(loadings);
  Matrix oriented = to_matrix(directed);
  orient(oriented);
  return (directed.cwiseProduct(map(oriented)).colwise().sum().array() < 0)
      .select(-1, Eigen::RowVectorXd::Ones(loadings.cols()))
      .transpose();
}

void require_one_sign(const VectorXd& weights) {
  std::vector<Index> against;
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] < -1e-12 * weights.maxCoeff()) against.push_back(i);
  }
  if (against.empty()) return;
  throw InputError(
      Kind::undefined,
      "The first component cannot rank the rows alone, because its weights differ in sign: doing better on "
      "{columns} "
      "would lower the score. Check which indicators belong in less_is_better, or weight by variance.",
      against);
}

bool uses_first(const CompositeOptions& options) {
  return options.weights.empty() && options.weighting == Weighting::first;
}

VectorXd factor_weights(const Matrix& loadings, const Vector& variance, const CompositeOptions& options) {
  const VectorXd better = directions(loadings.rows(), options.less_is_better);
  const VectorXd signs = factor_signs(loadings, better);
  if (uses_first(options)) {
    require_one_sign(signs[0] * better.cwiseProduct(map(loadings).col(0)));
    return signs[0] * VectorXd::Unit(signs.size(), 0);
  }
  if (options.weights.empty()) {
    if (!(map(variance).sum() > 0))
      throw InputError(Kind::undefined, "The factors explain no variance, so there is nothing to rank by.");
    return signs.cwiseProduct(map(variance)) / map(variance).sum();
  }
  if (std::ssize(options.weights) != signs.size() || !map(options.weights).allFinite() ||
      map(options.weights).isZero(0)) {
    throw InputError(Kind::option, "weights must be " + std::to_string(signs.size()) +
                                       " finite numbers, one for each factor, and not all 0.");
  }
  return signs.cwiseProduct(map(options.weights));
}

Vector ranks(const Vector& scores) {
  std::vector<std::pair<double, std::size_t>> order;
  order.reserve(scores.size());
  for (std::size_t row = 0; row < scores.size(); ++row) {
    if (!std::isnan(scores[row])) order.emplace_back(-scores[row], row);
  }
  std::ranges::sort(order);
  Vector result(scores.size(), not_a_number);
  // Equal rows can differ by rounding, because their place in a block decides the order of a sum.
  const double rounding = order.empty() ? 0 : 1e-14 * (order.back().first - order.front().first);
  for (std::size_t place = 0; place < order.size(); ++place) {
    const bool tied = place > 0 && order[place].first - order[place - 1].first <= rounding;
    result[order[place].second] = tied ? result[order[place - 1].second] : static_cast<double>(place + 1);
  }
  return result;
}

/// Whether `data` holds the very values that the sample was made from.
bool are_own_rows(const Sample& sample, DataView data) {
  const std::optional<DataView> own = sample.data();
  if (!own || own->rows() != data.rows()) return false;
  for (Index i = 0; i < data.rows(); ++i) {
    for (Index j = 0; j < data.cols(); ++j) {
      const double value = (*own)(i, j);
      if (value != data(i, j) && !(std::isnan(value) && std::isnan(data(i, j)))) return false;
    }
  }
  return true;
}

/// Blanks the rows that the sample did not use, or would not. Only its own rows have weights.
void leave_out_unused(const Sample& sample, DataView data, Vector& score) {
  if (sample.summary().missing == Missing::listwise) {
    const RowKinds kinds = classify_rows(data);
    for (std::size_t row = 0; row < score.size(); ++row) {
      if (kinds[row] != RowKind::complete) score[row] = not_a_number;
    }
  }
  for (const Vector* weights : {&sample.options().weights, &sample.options().frequencies}) {
    if (weights->size() != score.size() || (map(*weights).array() > 0).all() || !are_own_rows(sample, data))
      continue;
    map(score) = (map(*weights).array() > 0).select(map(score), not_a_number);
  }
}

Composite combine(const Scorer& scorer, const Sample& sample, DataView data, const VectorXd& weights) {
  const std::optional<Matrix> blanked = without_codes(data, sample.summary().missing_codes);
  if (blanked) data = *blanked;
  Vector score = to_vector(multiply(scorer.scores(data), weights));
  leave_out_unused(sample, data, score);
  Vector rank = ranks(score);
  return {std::move(score), std::move(rank), to_vector(weights)};
}

}  // namespace

Composite composite(const Fit& fit, DataView data, const CompositeOptions& options) {
  const Fit used = uses_first(options)
                       ? rotate(fit, {.method = RotationMethod::none, .normalize = {}, .target = {}})
                       : fit;
  // Where units do not affect the factors, they must not decide which way a factor counts either.
  const bool ignores_units =
      is_scale_free(used.options.method) || rules_of(used.options.convention).arranges_standardized_loadings;
  const Matrix loadings = ignores_units ? to_matrix(standardized(used, used.loadings())) : used.loadings();
  const VectorXd weights = factor_weights(loadings, used.rotated.variance, options);
  return combine(Scorer(used, options.method), fit.sample, data, weights);
}

Composite composite(const Pca& pca, DataView data, const CompositeOptions& options) {
  const VectorXd weights = factor_weights(pca.eigenvectors, pca.eigenvalues, options);
  return combine(Scorer(pca), pca.sample, data, weights);
}

Matrix factor_ranks(const Matrix& scores, const Composite& composite) {
  if (scores.rows() != std::ssize(composite.score) || scores.cols() != std::ssize(composite.weights))
    throw InputError(Kind::mismatch, "The scores are not those of the composite's rows and factors.");
  Matrix result(scores.rows(), scores.cols());
  for (Index k = 0; k < scores.cols(); ++k) {
    const VectorXd directed = (composite.weights[k] < 0 ? -1.0 : 1.0) * map(scores).col(k);
    const Vector rank = ranks(to_vector(map(composite.score).array().isNaN().select(not_a_number, directed)));
    map(result).col(k) = map(rank);
  }
  return result;
}

}  // namespace efakit
