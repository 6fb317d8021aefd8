#include "extraction/start.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "extraction/principal_components.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/top_eigenpairs.hpp"

namespace efakit {
namespace {

// A start needs no more: the minimiser's steps cost as much, and gain more.
constexpr int max_power_steps = 12;
// The iteration ends when a step adds less than this share of the noise level to the eigenvalues.
constexpr double stalled = 0.02;

/// The first columns of a pivoted Cholesky factor of D (R - Psi) D. Each pivot is the variable with
/// the most common variance left, so the columns tend to come from different factors.
MatrixXd pivot_columns(const Matrix& corr, const VectorXd& scale, const VectorXd& uniquenesses, Index count) {
  MatrixXd columns(corr.rows(), count);
  ArrayXd left = 1 - uniquenesses.array();
  for (Index k = 0; k < count; ++k) {
    Index pivot = 0;
    (left * scale.array().square()).maxCoeff(&pivot);
    auto column = columns.col(k);
    column = map(corr).col(pivot);
    outer(columns.leftCols(k), In(&columns(pivot, 0), 1, k, columns.rows()), column, Into::subtract);
    // R - Psi need not be definite, so the pivot is kept away from 0.
    column[pivot] = std::max(left[pivot], 0.1);
    column /= std::sqrt(column[pivot]);
    left -= column.array().square();
    left[pivot] = -infinity;
  }
  return scale.asDiagonal() * columns;
}

/// A square root of V (V'M V) V' after a few steps of subspace iteration: a tenth of the cost of
/// converged eigenpairs, and as good a start. Empty if the block loses rank.
MatrixXd rough_root(const Reduced& matrix, MatrixXd block) {
  // Negative eigenvalues reach down to minus the noise level, and must not outgrow a weak factor.
  const double shift = matrix.noise_level() / 2;
  MatrixXd basis(block.rows(), block.cols());
  MatrixXd square(block.cols(), block.cols());
  double captured = -infinity;
  for (int step = 1;; ++step) {
    cross(block, block, square);
    if (!cholesky(square)) return {};
    invert_lower(square);
    outer(block, square, basis);
    matrix.apply(basis, block);
    const double before = std::exchange(captured, basis.cwiseProduct(block).sum());
    if (step == max_power_steps || captured - before < stalled * 2 * shift) break;
    block += shift * basis;
  }
  cross(basis, block, square);
  if (!cholesky(square) || square.diagonal().cwiseAbs2().minCoeff() < weakest_start) {
    square = loadings_from(eigenpairs(cross(basis, block)), VectorXd::Ones(square.rows()), weakest_start);
  }
  multiply(basis, square, block);
  return block;
}

}  // namespace

MatrixXd loadings_from(const Eigenpairs& pairs, const VectorXd& scale, double least) {
  MatrixXd loadings(scale.size(), pairs.values.size());
  for (Index k = 0; k < loadings.cols(); ++k) {
    loadings.col(k) = std::sqrt(std::max(pairs.values[k], least)) * pairs.vectors.col(k).cwiseQuotient(scale);
  }
  return loadings;
}

Parameters parameters(const In& loadings, const In& uniquenesses) {
  Parameters point;
  point.resize(loadings.rows(), loadings.cols());
  point.loadings() = loadings;
  point.uniquenesses() = uniquenesses.col(0);
  return point;
}

Parameters start_at(const Criterion& criterion, const VectorXd& uniquenesses, Index n_factors) {
  const Correlations& correlations = criterion.correlations();
  const VectorXd scale = criterion.scale(uniquenesses);
  const Reduced reduced(correlations, scale, uniquenesses);
  if (const Matrix* corr = correlations.dense()) {
    MatrixXd root = rough_root(reduced, pivot_columns(*corr, scale, uniquenesses, n_factors));
    if (root.size() > 0) {
      root.array().colwise() /= scale.array();
      return parameters(root, uniquenesses);
    }
  }
  const Eigenpairs pairs =
      top_eigenpairs(reduced, n_factors, {.tolerance = 0.01, .max_columns = 20 * n_factors, .start = {}});
  return parameters(loadings_from(pairs, scale, weakest_start), uniquenesses);
}

Parameters start_from(const MatrixXd& loadings) {
  const VectorXd left = 1 - loadings.rowwise().squaredNorm().array();
  return parameters(loadings, left);
}

Parameters start_without_inverse(const Criterion& criterion, Index n_factors) {
  const Correlations& correlations = criterion.correlations();
  if (correlations.dense() == nullptr) return start_at_components(correlations.sample(), n_factors);
  return start_from(start_at(criterion, VectorXd::Constant(correlations.size(), 0.5), n_factors).loadings());
}

Parameters start_at_components(const Sample& sample, Index n_factors) {
  const VectorXd ones = VectorXd::Ones(sample.n_variables());
  return start_from(loadings_from(principal_components(sample, n_factors, true), ones));
}

}  // namespace efakit
