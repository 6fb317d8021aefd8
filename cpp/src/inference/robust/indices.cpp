// The usual cut-offs were made for the ML discrepancy F of continuous data, so every method's indices rest on
// that F, less its sampling noise (Savalei 2021). The test tells how much of F is noise: the share t / T.
// Savalei's own estimate is of first order in 1 / n, and blames the model for the rest as p nears n.
#include "inference/robust/indices.hpp"

#include <algorithm>
#include <cmath>

#include "extraction/criterion.hpp"
#include "extraction/traits.hpp"
#include "inference/chi_square.hpp"
#include "inference/distributions.hpp"
#include "inference/robust/test.hpp"
#include "linalg/cholesky.hpp"
#include "model/fit.hpp"

namespace efakit {
namespace {

constexpr Message not_definite{
    "no_fit_indices", Kind::note,
    "RMSEA, CFI and TLI are left out, because the correlation matrix is not positive definite.",
    "相关矩阵不是正定矩阵，因此略去 RMSEA、CFI 和 TLI。"};

constexpr Message few_rows_dominate{
    "few_rows_dominate", Kind::note,
    "A few rows or clusters carry nearly all of the sampling error, so the test and the indices may miss a "
    "poor fit. "
    "Look for outliers or extreme weights.",
    "少数个案或群几乎决定了全部抽样误差，因此检验和拟合指数可能发现不了拟合不佳。请检查离群值或极端权重。"};

constexpr Message no_likelihood_nearby{
    "no_test", Kind::undefined,
    "There is no robust test for this GLS fit, because maximum likelihood does not converge from it.",
    "从该 GLS 解出发，最大似然法未能收敛，因此没有稳健检验。"};

/// GLS and ML agree where the model holds, but GLS underrates the uniquenesses by about p / n. So it takes
/// the test of the ML solution that its own leads to.
Fit likelihood_nearby(const Fit& fit) {
  const FitOptions options{.method = Method::ml,
                           .rotation = {.method = RotationMethod::none},
                           .n_starts = 1,
                           .start = to_vector(standardized_uniquenesses(fit)),
                           .start_loadings = to_matrix(standardized(fit, fit.extraction.loadings))};
  Fit nearby = estimate(fit.sample, fit.n_factors(), options);
  if (!nearby.converged()) throw InputError(no_likelihood_nearby());
  return nearby;
}

double likelihood_discrepancy(const Fit& fit, double log_determinant) {
  Parameters point;
  point.resize(fit.sample.n_variables(), fit.n_factors());
  point.values << standardized(fit, fit.extraction.loadings), standardized_uniquenesses(fit);
  const Correlations correlations(fit.sample);
  return std::max(maximum_likelihood(correlations, log_determinant).value(point), 0.0);
}

void add_indices(const Fit& fit, const RobustTest& test, Statistics& result) {
  const Index p = fit.sample.n_variables();
  MatrixXd factor = map(fit.sample.corr());
  if (!cholesky(factor) || factor.diagonal().cwiseAbs2().minCoeff() < dependence) {
    result.notes.push_back(not_definite());
    return;
  }
  const double null_discrepancy = -log_determinant_of_factor(factor);
  const double discrepancy = likelihood_discrepancy(fit, -null_discrepancy);
  const auto df = static_cast<double>(degrees_of_freedom(p, fit.n_factors()));
  const auto misfit_at = [&](double noncentrality) { return discrepancy * test.share * noncentrality; };
  const auto bound = [&](double probability) {
    return std::sqrt(misfit_at(noncentrality_for(test.chi2, df, probability)) / df);
  };
  const double misfit = misfit_at(std::max(test.chi2 - df, 0.0));
  result.rmsea = std::sqrt(misfit / df);
  result.rmsea_interval = {bound(0.95), bound(0.05)};

  // The model with no factors has as much noise for each of its degrees of freedom.
  const auto null_df = static_cast<double>(degrees_of_freedom(p, 0));
  const double null_misfit = null_discrepancy - ((discrepancy - misfit) * null_df / df);
  if (!(null_misfit > 0)) {
    result.notes.push_back(null_model_fits());
    return;
  }
  result.cfi = std::max(1 - (misfit / null_misfit), 0.0);
  result.tli = 1 - ((misfit / df) / (null_misfit / null_df));
}

}  // namespace

void add_robust_statistics(const Fit& fit, Statistics& result) {
  try {
    const bool is_generalized = traits_of(fit.options.method).weighting == ResidualWeighting::by_inverse;
    const Fit tested = is_generalized ? likelihood_nearby(fit) : fit;
    const RobustTest test = robust_test(tested);
    result.chi2 = test.chi2;
    result.scaling = test.scaling;
    if (test.is_dominated) result.notes.push_back(few_rows_dominate());
    add_indices(tested, test, result);
  } catch (const InputError& error) {
    result.notes.push_back(error.finding());
  }
}

}  // namespace efakit
