#include "extraction/principal_components.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "correlation/dimensions.hpp"
#include "correlation/pearson/standardized.hpp"
#include "efakit/errors.hpp"
#include "efakit/fit.hpp"
#include "extraction/correlations.hpp"
#include "extraction/graded.hpp"
#include "extraction/sparse_components.hpp"
#include "linalg/indexing.hpp"
#include "linalg/top_eigenpairs.hpp"
#include "runtime/checks.hpp"
#include "runtime/crew.hpp"

namespace efakit {
namespace {

// Of an eigenvector's residual, as a share of its eigenvalue. The eigenvalue's own error is about its square.
constexpr double tolerance = 1e-9;
// The Gram matrix has rounding errors of some hundred epsilons of its largest eigenvalue.
constexpr double numerically_zero = 1e-13;

bool has_few_rows(const Sample& sample) {
  return sample.has_row_products() && sample.n_data_rows() <= sample.n_variables();
}

/// The positions from the largest value to the smallest. With the variables in that order of variance, the
/// eigensolver keeps the small eigenvalues of a badly scaled covariance matrix accurate.
std::vector<Index> descending(const VectorXd& units) {
  std::vector<Index> order(static_cast<std::size_t>(units.size()));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](Index a, Index b) { return units[a] > units[b]; });
  return order;
}

MatrixXd covariances(const Sample& sample, const VectorXd& units, const std::vector<Index>& order) {
  require_memory(3 * std::pow(static_cast<double>(units.size()), 2), "the covariance matrix");
  const VectorXd sorted = units(order);
  return sorted.asDiagonal() * map(sample.corr())(order, order) * sorted.asDiagonal();
}

Eigenpairs through_variables(const Sample& sample, const VectorXd& units, Index count, BlockOptions options) {
  if (units.isOnes(0)) return top_eigenpairs(sample.corr(), count, std::move(options));
  const std::vector<Index> order = descending(units);
  options.start.resize(0, 0);
  Eigenpairs pairs = top_eigenpairs(covariances(sample, units, order), count, std::move(options));
  const MatrixXd sorted = pairs.vectors;
  pairs.vectors(order, AllIndices()) = sorted;
  return pairs;
}

/// Z'Z and Z Z' share their nonzero eigenvalues, and Z' carries one's eigenvectors to the other's.
Eigenpairs through_observations(const Sample& sample, const VectorXd& units, Index count) {
  Eigenpairs pairs = top_eigenpairs(row_gram(sample, units), std::min(count, sample.n_data_rows()));
  pairs.vectors = cross_with_data(sample, pairs.vectors);
  pairs.vectors.array().colwise() *= units.array();
  pairs.values.conservativeResizeLike(VectorXd::Zero(count));
  pairs.vectors.conservativeResizeLike(MatrixXd::Zero(units.size(), count));
  for (Index k = 0; k < count; ++k) {
    if (pairs.values[k] > numerically_zero * pairs.values[0]) {
      pairs.vectors.col(k).normalize();
    } else {
      pairs.values[k] = 0;
      pairs.vectors.col(k).setZero();
    }
  }
  return pairs;
}

/// The components of a few evenly spaced rows: a start that saves a pass or two over all of them.
MatrixXd guess_from_few_rows(DataView data, const VectorXd& units, Index count) {
  const Index n_rows = 12 * (count + 2);
  const Index spacing = data.rows() / n_rows;
  const DataView few = data.visit([&](const auto* values) {
    return DataView(values, n_rows, data.cols(), spacing * data.row_stride(), data.col_stride());
  });
  try {
    const Sample sample(few, {.missing = Missing::mean, .weights = {}});
    if (has_few_rows(sample)) return through_observations(sample, units, count).vectors;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a column may be constant in these rows
  }
  return {};
}

Eigenpairs by_cheapest_route(const Sample& sample, const VectorXd& units, Index count) {
  if (iterates_sparse(sample, count)) return sparse_components(sample, units, count, tolerance);
  BlockOptions options{.tolerance = tolerance, .start = {}};
  if (sample.has_row_products()) {
    // A Gram matrix of order s costs as much as s / 4 columns multiplied through the data, and
    // well-separated components take about six blocks of them.
    options.max_columns = std::min(sample.n_data_rows(), sample.n_variables()) / 4;
    if (options.max_columns > 8 * (count + 2)) {
      options.has_alternative = true;
      if (const auto data = sample.data()) options.start = guess_from_few_rows(*data, units, count);
      const VectorXd nothing = VectorXd::Zero(units.size());
      TopEigenpairs top = block_eigenpairs(Reduced(*data_operator(sample), units, nothing), count, options);
      if (top.converged) return {std::move(top.values), std::move(top.vectors)};
      options.start = std::move(top.vectors);
      options.has_alternative = false;
    }
  }
  if (has_few_rows(sample)) return through_observations(sample, units, count);
  return through_variables(sample, units, count, std::move(options));
}

/// Whether an eigenvalue may have lost digits to variables in far larger units. Its error is some epsilons of
/// the largest, so under 1e-9 of that it has fewer than six. With units within a factor of 100, it is R
/// itself that is nearly singular, and no route does better.
bool is_swamped(double value, double largest, const VectorXd& units) {
  return value < 1e-9 * largest && units.maxCoeff() > 100 * units.minCoeff();
}

/// G with G G' = R. Empty if R is indefinite.
std::optional<MatrixXd> root_of(const Sample& sample) {
  const Index size = has_few_rows(sample) ? sample.n_data_rows() : sample.n_variables();
  require_memory(5 * static_cast<double>(size) * static_cast<double>(sample.n_variables()), "the components");
  if (has_few_rows(sample)) return cross_with_data(sample, MatrixXd::Identity(size, size).eval());
  if (sample.is_indefinite()) return {};
  auto [values, vectors] = eigenpairs(sample.corr());
  // An exact dependence keeps its direction, with a variance too small to be taken for a component's.
  for (Index k = 0; k < size; ++k)
    vectors.col(k) *= values[k] > numerically_zero * values[0] ? std::sqrt(values[k]) : epsilon;
  return std::move(vectors);
}

std::optional<Eigenpairs> across_scales(const Sample& sample, const VectorXd& units, Index count) {
  std::optional<MatrixXd> root = root_of(sample);
  if (!root) return {};
  root->array().colwise() *= units.array();
  Eigenpairs pairs = graded_eigenpairs(std::move(*root), count);
  // A variance is 0 if it is nothing beside that of the variables it is made of. Those go last.
  for (Index k = 0; k < count; ++k) {
    if (pairs.values[k] > numerically_zero * pairs.vectors.col(k).cwiseProduct(units).squaredNorm()) continue;
    pairs.values[k] = 0;
    if (has_few_rows(sample)) pairs.vectors.col(k).setZero();
  }
  const std::vector<Index> order = descending(pairs.values);
  return Eigenpairs{pairs.values(order), pairs.vectors(AllIndices(), order)};
}

/// An eigenvector's elements are accurate beside the largest. That leaves no digits to a variable whose
/// deviation is a small share of the component's, though its correlation with the component may be high. One
/// product gives those elements anew, as v = D R D v / g.
void restore_small_elements(const Sample& sample, const VectorXd& units, Eigenpairs& pairs) {
  // With this share of the variance, the tolerance of 1e-9 still leaves a correlation six digits.
  constexpr double small_share = 1e-6;
  const ArrayXd variances = units.array().square();
  if (variances.minCoeff() >= small_share * std::min(pairs.values[0], variances.maxCoeff())) return;
  const MatrixXd scaled = units.asDiagonal() * pairs.vectors;
  MatrixXd image(scaled.rows(), scaled.cols());
  sample.has_row_products() ? data_operator(sample)->apply(scaled, image)
                            : DenseOperator(sample.corr()).apply(scaled, image);
  for (Index k = 0; k < image.cols(); ++k) {
    for (Index i = 0; i < image.rows(); ++i) {
      if (variances[i] < small_share * pairs.values[k])
        pairs.vectors(i, k) = units[i] * image(i, k) / pairs.values[k];
    }
  }
}

VectorXd eigenvalues_by_one_decomposition(const Sample& sample, const VectorXd& units) {
  if (has_few_rows(sample)) {
    const VectorXd values = eigenvalues_of(row_gram(sample, units));
    return values.head(std::min(max_components(sample), values.size())).cwiseMax(0);
  }
  if (units.isOnes(0)) return eigenvalues_of(sample.corr());
  return eigenvalues_of(covariances(sample, units, descending(units)));
}

}  // namespace

Eigenpairs principal_components(const Sample& sample, Index count, bool standardize) {
  const Crew crew;
  const VectorXd units = units_of(sample, standardize);
  const double largest = units.maxCoeff();
  Eigenpairs pairs = by_cheapest_route(sample, units / largest, count);
  if (is_swamped(pairs.values[count - 1], pairs.values[0], units)) {
    if (auto accurate = across_scales(sample, units, count)) return std::move(*accurate);
  }
  pairs.values *= largest * largest;
  restore_small_elements(sample, units, pairs);
  return pairs;
}

Vector eigenvalues(const Sample& sample, bool standardize) {
  const VectorXd units = units_of(sample, standardize);
  VectorXd found = eigenvalues_by_one_decomposition(sample, units);
  if (const Index rank = std::min(max_components(sample), found.size());
      is_swamped(found[rank - 1], found[0], units)) {
    if (auto accurate = across_scales(sample, units, rank)) found = std::move(accurate->values);
  }
  Vector values(static_cast<std::size_t>(units.size()));
  map(values).head(found.size()) = found;
  return values;
}

}  // namespace efakit
