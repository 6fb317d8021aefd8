#include <cmath>
#include <string>

#include "efakit/reliability.hpp"
#include "extraction/traits.hpp"
#include "linalg/products.hpp"
#include "model/fit.hpp"
#include "reliability/keys.hpp"
#include "reliability/omega.hpp"
#include "rotation/rotate.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message two_factors{
    "general_factor_not_identified", Kind::data,
    "Two factors do not identify a general one: they are given equal loadings on it.",
    "两个因子不足以识别一般因子，因此令它们在一般因子上的载荷相等。"};

constexpr Message absorbed{
    "absorbed_factors", Kind::heywood,
    "The general factor leaves nothing of {factors}: a Heywood case of the second order.",
    "一般因子完全解释了 {factors}：这是二阶的 Heywood 现象。"};

constexpr Message unconverged{"extraction_not_converged", Kind::convergence,
                              "The Schmid-Leiman solution rests on a fit that did not converge.",
                              "Schmid-Leiman 解所依据的模型未收敛。"};

void check(const Fit& fit) {
  if (fit.n_factors() < 2) {
    throw InputError(Kind::option,
                     "Schmid-Leiman needs two or more factors. With one, omega hierarchical is omega total.");
  }
  if (has_general_factor(fit.options.rotation.method)) {
    throw InputError(Kind::option,
                     "A bifactor solution has a general factor already, and reliability() gives its omegas. "
                     "Schmid-Leiman takes a rotation such as oblimin.");
  }
  if (!is_oblique(fit.options.rotation.method)) {
    throw InputError(Kind::option,
                     "Schmid-Leiman needs correlated factors: choose an oblique rotation, such as oblimin.");
  }
}

Findings findings_of(const SchmidLeiman& result) {
  Findings found = opposed_findings(result.opposed);
  if (result.second_order.size() == 2) found.push_back(two_factors());
  std::string factors;
  for (const Index factor : result.absorbed)
    factors += (factors.empty() ? "'F" : ", 'F") + std::to_string(factor + 1) + "'";
  if (!factors.empty()) found.push_back(absorbed({{"factors", factors}}));
  if (!result.converged) found.push_back(unconverged());
  return found;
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
  const Method method = traits_of(first_order.options.method).is_likelihood ? Method::ml : Method::uls;
  return unrotated_fit(Sample::from_matrix(correlations), 1, method).extraction;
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

  const double common = loadings.squaredNorm();
  result.second_order = to_vector(gamma);
  result.uniquenesses = to_vector(standardized_uniquenesses(fit));
  const KeyedSum sum(fit.sample, keys);
  result.omega_hierarchical = sum.explained_by(keys.cwiseProduct(loadings.col(0)));
  result.omega_total = sum.omega_total(fit);
  result.explained_common_variance = common > 0 ? loadings.col(0).squaredNorm() / common : 0;
  result.opposed = opposed_items(loadings.col(0));
  result.absorbed = higher.heywood;
  result.converged = fit.converged() && higher.converged;
  result.findings = findings_of(result);
  return result;
}

}  // namespace efakit
