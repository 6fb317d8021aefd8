// With loadings a_j = v_j sqrt(g_j), removing k components leaves C = sum over j >= k of a_j a_j', and the
// partial correlations are C scaled to a unit diagonal. Summing from the last component up cancels nothing.
#include <algorithm>
#include <cmath>

#include "correlation/pearson/standardized.hpp"
#include "efakit/retention.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"
#include "runtime/message.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Message one_variable{"too_few_variables", Kind::too_few_variables,
                               "The minimum average partial needs at least 2 variables.",
                               "最小平均偏相关至少需要 2 个变量。"};

/// A variable with less variance left is wholly explained, and has no partial correlations.
constexpr double least_variance = 1e-12;
/// Up to this many variables, wide data may as well form their correlation matrix.
constexpr Index most_dense_variables = 500;
constexpr Index places_past_least = 10;

ArrayXd inverse_variances(const ArrayXd& variances) {
  return (variances > least_variance).select(variances.inverse(), 0);
}

/// 0 unless there are partial correlations: an indefinite matrix can leave a negative variance.
double count_pairs(const ArrayXd& variances) {
  const auto left = static_cast<double>((variances > least_variance).count());
  return variances.minCoeff() < -least_variance ? 0 : left * (left - 1) / 2;
}

/// Element k: the sum of C_ij^2 weight_ik weight_jk over i > j, for `width` columns j from `first` on.
VectorXd partial_squares(const Eigenpairs& pairs, const MatrixXd& weights, Index first, Index width) {
  const Index p = pairs.vectors.rows();
  MatrixXd residual = MatrixXd::Zero(p, width);
  VectorXd sums = VectorXd::Zero(p);
  for (Index k = p - 1; k >= 0; --k) {
    for (Index j = first; j < first + width; ++j) {
      auto column = residual.col(j - first).tail(p - j - 1);
      column += pairs.values[k] * pairs.vectors(j, k) * pairs.vectors.col(k).tail(p - j - 1);
      sums[k] += weights(j, k) * column.cwiseAbs2().dot(weights.col(k).tail(p - j - 1));
    }
  }
  return sums;
}

Vector values_from_matrix(const Matrix& corr) {
  constexpr Index width = 8;
  const Index p = corr.rows();
  const auto size = static_cast<double>(p);
  require_memory(4 * size * size, "the minimum average partial");
  Eigenpairs pairs = eigenpairs(corr);
  pairs.values = (pairs.values.array().abs() > size * epsilon * pairs.values[0]).select(pairs.values, 0);
  MatrixXd weights(p, p);
  VectorXd n_pairs(p);
  ArrayXd variances = ArrayXd::Zero(p);
  for (Index k = p - 1; k >= 0; --k) {
    variances += pairs.values[k] * pairs.vectors.col(k).array().square();
    weights.col(k) = inverse_variances(variances);
    n_pairs[k] = count_pairs(variances);
  }
  const Index n_blocks = (p + width - 1) / width;
  MatrixXd sums(p, n_blocks);
  parallel_for(n_blocks, worker_count(n_blocks, 5 * size * size * size), [&](Index block, int /*worker*/) {
    sums.col(block) = partial_squares(pairs, weights, block * width, std::min(width, p - (block * width)));
  });
  Vector values;
  for (Index k = 0; k < p && n_pairs[k] > 0; ++k) values.push_back(sums.row(k).sum() / n_pairs[k]);
  return values;
}

Index position_of_least(const Vector& values) { return std::ranges::min_element(values) - values.begin(); }

/// With B the remaining loadings scaled to unit rows, the partial correlations B B' have the norm of B'B.
double average_partial(In loadings) {
  constexpr Index block_rows = 512;
  MatrixXd gram = MatrixXd::Zero(loadings.cols(), loadings.cols());
  ArrayXd variances = ArrayXd::Zero(loadings.rows());
  MatrixXd block;
  for (Index first = 0; first < loadings.rows(); first += block_rows) {
    checkpoint();
    block = loadings.middleRows(first, std::min(block_rows, loadings.rows() - first));
    variances.segment(first, block.rows()) = block.rowwise().squaredNorm();
    block.array().colwise() *= inverse_variances(variances.segment(first, block.rows())).sqrt().eval();
    cross_lower(block, gram, Into::add);
  }
  mirror_lower(gram);
  return (gram.squaredNorm() - gram.trace()) / (2 * count_pairs(variances));
}

Vector values_from_rows(const Sample& sample) {
  const auto p = static_cast<double>(sample.n_variables());
  const Eigenpairs pairs = eigenpairs(row_gram(sample, VectorXd::Ones(sample.n_variables())));
  const Index rank = (pairs.values.array() > p * least_variance).count();
  require_memory(p * static_cast<double>(rank), "the minimum average partial");
  const MatrixXd loadings = cross_with_data(sample, pairs.vectors.leftCols(rank));
  Vector values;
  for (Index k = 0; k < rank && k <= position_of_least(values) + places_past_least; ++k) {
    const double value = average_partial(loadings.rightCols(rank - k));
    if (!std::isfinite(value)) break;
    values.push_back(value);
  }
  return values;
}

}  // namespace

MinimumAveragePartial minimum_average_partial(const Sample& sample) {
  if (sample.n_variables() < 2) throw InputError(one_variable());
  const bool by_rows = sample.is_matrix_free() && sample.n_variables() > most_dense_variables;
  MinimumAveragePartial result;
  result.values = by_rows ? values_from_rows(sample) : values_from_matrix(sample.corr());
  result.n_factors = position_of_least(result.values);
  return result;
}

}  // namespace efakit
