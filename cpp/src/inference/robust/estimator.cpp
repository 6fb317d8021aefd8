#include "inference/robust/estimator.hpp"

#include "correlation/design.hpp"
#include "correlation/dimensions.hpp"
#include "efakit/conventions.hpp"
#include "efakit/memory.hpp"
#include "extraction/traits.hpp"
#include "model/fit.hpp"

namespace efakit {

Estimator::Estimator(const Fit& fit)
    : loadings(standardized(fit, fit.extraction.loadings)), uniquenesses(standardized_uniquenesses(fit)) {
  const auto p = static_cast<double>(loadings.rows());
  require_memory(8 * p * p, "the robust errors and test");
  residuals = map(fit.sample.corr());
  outer(loadings, loadings, residuals, Into::subtract);
  residuals.diagonal().setZero();
  const ResidualWeighting weighting = traits_of(fit.options.method).weighting;
  if (weighting == ResidualWeighting::by_precision) {
    weights = map(precision_weights(fit.sample));
    return;
  }
  if (weighting == ResidualWeighting::by_units) {
    const VectorXd units = units_of(fit.sample, fit.options.standardize);
    factors = (units / units.maxCoeff()).cwiseAbs2();
  } else {
    factors = uniquenesses.cwiseInverse();
  }
  weights = outer(factors, factors);
  weights.diagonal().setZero();
}

// H0[(j, a), (k, b)] = [j = k] sum_l w_jl A_la A_lb + w_jk A_jb A_ka
MatrixXd Estimator::expected_hessian() const {
  const Index p = loadings.rows();
  const Index m = loadings.cols();
  MatrixXd hessian(p * m, p * m);
  for (Index b = 0; b < m; ++b) {
    const MatrixXd products = loadings.array().colwise() * loadings.col(b).array();
    const MatrixXd own = multiply(weights, products);
    for (Index a = 0; a < m; ++a) {
      auto block = hessian.block(p * a, p * b, p, p);
      block = loadings.col(b).asDiagonal() * weights * loadings.col(a).asDiagonal();
      block.diagonal() = own.col(a);
    }
  }
  return hessian;
}

bool is_robust(const Fit& fit) {
  return fit.options.inference == Inference::robust && !rules_of(fit.options.convention).assumes_normality &&
         fit.sample.has_rows();
}

bool follows_wlsmv(const Fit& fit) {
  const ResidualWeighting weighting = traits_of(fit.options.method).weighting;
  return rules_of(fit.options.convention).follows_wlsmv &&
         (weighting == ResidualWeighting::by_units || weighting == ResidualWeighting::by_precision);
}

bool has_sandwich(const FitOptions& options) {
  return traits_of(options.method).weighting != ResidualWeighting::none && !is_one_step(options);
}

}  // namespace efakit
