#include <cmath>

#include "efakit/reliability.hpp"
#include "linalg/products.hpp"
#include "model/fit.hpp"
#include "reliability/keys.hpp"
#include "rotation/rotate.hpp"

namespace efakit {
namespace {

void check(const Fit& fit) {
  if (fit.n_factors() < 2) {
    throw InputError(Kind::option,
                     "Schmid-Leiman needs two or more factors. With one, omega hierarchical is omega total.");
  }
  if (!is_oblique(fit.options.rotation.method)) {
    throw InputError(Kind::option,
                     "Schmid-Leiman needs correlated factors: choose an oblique rotation, such as oblimin.");
  }
}

/// One factor of the factor correlations.
Extraction second_order(const Fit& first_order) {
  const Matrix& correlations = first_order.rotated.factor_correlations;
  if (correlations.cols() == 2) {
    Extraction equal;
    equal.loadings = Matrix(2, 1, std::sqrt(std::abs(correlations(1, 0))));
    if (correlations(1, 0) < 0) equal.loadings(1, 0) *= -1;
    return equal;
  }
  FitOptions options;
  options.method = first_order.options.method == Method::ml ? Method::ml : Method::uls;
  options.rotation.method = RotationMethod::none;
  return fit(Sample::from_matrix(correlations), 1, options).extraction;
}

}  // namespace

SchmidLeiman schmid_leiman(const Fit& fit, const std::vector<Index>& reversed) {
  check(fit);
  const Index m = fit.n_factors();
  const VectorXd keys = keys_of(fit.sample.n_variables(), reversed);
  const MatrixXd pattern = keys.asDiagonal() * standardized(fit, fit.loadings());
  const Extraction higher = second_order(fit);
  VectorXd gamma = map(higher.loadings).col(0).cwiseMax(-1).cwiseMin(1);

  // general = L gamma, and group factor j = L_j sqrt(1 - gamma_j^2).
  SchmidLeiman result;
  result.loadings = Matrix(pattern.rows(), m + 1);
  auto loadings = map(result.loadings);
  multiply(pattern, gamma, loadings.col(0));
  loadings.rightCols(m) = pattern * (1 - gamma.array().square()).sqrt().matrix().asDiagonal();
  const VectorXd unoriented = loadings.col(0);
  orient(result.loadings);
  // Keep general = L gamma true of the pattern in the signs that its group factors now have.
  if (unoriented.dot(loadings.col(0)) < 0) gamma = -gamma;
  for (Index j = 0; j < m; ++j) {
    if (pattern.col(j).dot(loadings.col(j + 1)) < 0) gamma[j] = -gamma[j];
  }

  const double total = variance_of_sum(fit.sample, keys);
  const double general = loadings.col(0).sum();
  const double common = loadings.squaredNorm();
  result.second_order = to_vector(gamma);
  result.uniquenesses = to_vector(standardized_uniquenesses(fit));
  result.omega_hierarchical = general * general / total;
  result.omega_total = 1 - (map(result.uniquenesses).sum() / total);
  result.explained_common_variance = common > 0 ? loadings.col(0).squaredNorm() / common : 0;
  result.opposed = opposed_items(loadings.col(0));
  result.absorbed = higher.heywood;
  result.converged = fit.converged() && higher.converged;
  return result;
}

}  // namespace efakit
