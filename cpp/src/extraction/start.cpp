#include "extraction/start.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "efakit/fit.hpp"
#include "extraction/principal_components.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/top_eigenpairs.hpp"

namespace efakit {
namespace {

// Zero loadings are a stationary point, so no factor starts weaker than this.
constexpr double weakest_start = 0.02;
double knob(const char* name, double value) {
  const char* t = std::getenv(name);
  return t ? std::atof(t) : value;
}
const double STALL = knob("STALL", 0.02);
const int max_power_steps = int(knob("POW", 8));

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
    column[pivot] = std::max(left[pivot], 0.1);
    column /= std::sqrt(column[pivot]);
    left -= column.array().square();
    left[pivot] = -infinity;
  }
  return scale.asDiagonal() * columns;
}

/// A few steps of subspace iteration: a tenth of the cost of converged eigenpairs, and as good a start.
/// Empty if the block loses rank.
Eigenpairs rough_eigenpairs(const Reduced& matrix, MatrixXd block) {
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
    if (step == max_power_steps || captured - before < STALL * 2 * shift) break;
    block += shift * basis;
  }
  cross(basis, block, square);
  Eigenpairs pairs = eigenpairs(square);
  multiply(basis, pairs.vectors, block);
  return {std::move(pairs.values), std::move(block)};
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
  point.uniquenesses() = uniquenesses.col(0).cwiseMax(uniqueness_bound);
  return point;
}

Parameters start_at(const Criterion& criterion, const VectorXd& uniquenesses, Index n_factors) {
  const Correlations& correlations = criterion.correlations();
  const VectorXd scale = criterion.scale(uniquenesses);
  const Reduced reduced(correlations, scale, uniquenesses);
  Eigenpairs pairs;
  if (const Matrix* corr = correlations.dense()) {
    pairs = rough_eigenpairs(reduced, pivot_columns(*corr, scale, uniquenesses, n_factors));
  }
  if (pairs.values.size() == 0) {
    pairs =
        top_eigenpairs(reduced, n_factors, {.tolerance = 0.01, .max_columns = 20 * n_factors, .start = {}});
  }
  return parameters(loadings_from(pairs, scale, weakest_start), uniquenesses);
}

Parameters start_at_components(const Sample& sample, Index n_factors) {
  const MatrixXd loadings =
      loadings_from(principal_components(sample, n_factors, true), VectorXd::Ones(sample.n_variables()));
  const VectorXd left = 1 - loadings.rowwise().squaredNorm().array();
  return parameters(loadings, left);
}

}  // namespace efakit
