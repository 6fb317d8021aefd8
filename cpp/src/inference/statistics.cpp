// Fit statistics as factanal and psych define them.
#include "efakit/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "correlation/dimensions.hpp"
#include "extraction/start.hpp"
#include "inference/chi_square.hpp"
#include "inference/distributions.hpp"
#include "linalg/cholesky.hpp"
#include "model/fit.hpp"

namespace efakit {
namespace {

bool is_model(Method method) { return method != Method::pc && method != Method::image; }

/// Bartlett's (1950) n - 1 - (2p + 5)/6 - 2m/3, or 0 if n is unknown.
double multiplier(const Sample& sample, Index n_factors) {
  if (!sample.n_obs()) return 0;
  return sample.n_obs().value_or(0) - 1 -
         (static_cast<double>((2 * sample.n_variables()) + 5 + (4 * n_factors)) / 6);
}

/// Null if the fit has a chi-square test.
const char* why_no_test(const Fit& fit) {
  const Sample& sample = fit.sample;
  if (fit.options.method != Method::ml && fit.options.method != Method::gls) {
    return "Only maximum likelihood and GLS have a chi-square test and the indices that are built on it.";
  }
  if (!sample.n_obs()) return "The chi-square test needs the number of observations, n_obs.";
  if (sample.is_wide() || multiplier(sample, fit.n_factors()) <= 0) {
    return "There is no chi-square test with so few observations for the number of variables.";
  }
  if (!sample.has_normal_theory()) {
    return "The chi-square test holds only for Pearson correlations of complete rows. Use the SRMR to judge "
           "the fit, and the bootstrap for uncertainty.";
  }
  if (degrees_of_freedom(sample.n_variables(), fit.n_factors()) <= 0) {
    return "The model has no degrees of freedom, so there is no test.";
  }
  if (!fit.extraction.converged) return "There is no chi-square test, because the solver did not converge.";
  return nullptr;
}

/// The sum of all squared standardised residuals. Empty for a stored wide fit, which has no data.
std::optional<double> squared_residuals(const Sample& sample, const Parameters& point) {
  if (!sample.is_wide() || !sample.is_deferred()) {
    MatrixXd residuals = map(sample.corr());
    outer(point.loadings(), point.loadings(), residuals, Into::subtract);
    residuals.diagonal() -= point.uniquenesses();
    return residuals.squaredNorm();
  }
  if (!sample.data()) return {};
  const Correlations correlations(sample);
  Evaluation evaluation{.gradient = point};
  Metric metric;
  metric.resize(point.n_variables(), point.n_factors());
  least_squares(correlations, VectorXd::Ones(point.n_variables()))->evaluate(point, evaluation, metric);
  return std::max(2 * evaluation.value, 0.0);
}

std::optional<double> srmr(const Fit& fit) {
  Parameters point;
  point.resize(fit.sample.n_variables(), fit.n_factors());
  point.values << standardized(fit, fit.extraction.loadings), standardized_uniquenesses(fit);
  const std::optional<double> all = squared_residuals(fit.sample, point);
  if (!all) return {};
  const double diagonal =
      ((point.loadings().rowwise().squaredNorm() + point.uniquenesses()).array() - 1).square().sum();
  const auto size = static_cast<double>(point.n_variables());
  return std::sqrt((*all + diagonal) / (size * (size + 1)));
}

/// The criterion's minimum with no factors. For GLS that is (p - k'(K o K)^-1 k) / 2, with k = diag(K).
double null_objective(const Fit& fit) {
  if (fit.options.method == Method::ml) return -log_determinant(fit.sample, "The null model");
  const CorrelationInverse inverse = invert(fit.sample, "The null model");
  const VectorXd unit = inverse.diagonal.cwiseSqrt().cwiseInverse();
  MatrixXd squares = (unit.asDiagonal() * inverse.matrix() * unit.asDiagonal()).cwiseAbs2();
  if (std::isnan(invert_definite(squares))) return not_a_number;
  return (static_cast<double>(unit.size()) - squares.sum()) / 2;
}

void add_incremental_indices(const Fit& fit, double chi2, double df, Statistics& result) {
  const auto size = static_cast<double>(fit.sample.n_variables());
  const double null_df = size * (size - 1) / 2;
  const double null_value = null_objective(fit);
  const double null_excess = (multiplier(fit.sample, 0) * null_value) - null_df;
  const double room = (null_value / null_df) - (1 / multiplier(fit.sample, fit.n_factors()));
  if (!(null_excess > 0 && room > 0)) {
    result.note = "TLI and CFI are undefined, because the model with no factors already fits.";
    return;
  }
  result.tli = ((null_value / null_df) - (fit.extraction.objective / df)) / room;
  result.cfi = std::max(1 - (std::max(chi2 - df, 0.0) / null_excess), 0.0);
}

}  // namespace

std::optional<double> chi_square(const Fit& fit) {
  if (why_no_test(fit) != nullptr) return {};
  return multiplier(fit.sample, fit.n_factors()) * fit.extraction.objective;
}

Statistics statistics(const Fit& fit) {
  Statistics result;
  const Index free = degrees_of_freedom(fit.sample.n_variables(), fit.n_factors());
  if (is_model(fit.options.method) && free >= 0) result.df = free;
  result.srmr = srmr(fit);
  result.chi2 = chi_square(fit);
  if (!result.chi2) {
    result.note = why_no_test(fit);
    return result;
  }
  const double chi2 = *result.chi2;
  const double n = fit.sample.n_obs().value_or(0);
  const auto df = static_cast<double>(free);
  const auto bound = [&](double probability) {
    return std::sqrt(noncentrality_for(chi2, df, probability) / (df * (n - 1)));
  };
  result.p_value = chi_square_upper_tail(chi2, df);
  result.rmsea = std::sqrt(std::max((chi2 / (df * n)) - (1 / (n - 1)), 0.0));
  result.rmsea_interval = {bound(0.95), bound(0.05)};
  result.aic = chi2 - (2 * df);
  result.bic = chi2 - (df * std::log(n));
  add_incremental_indices(fit, chi2, df, result);
  if (has_survey_weights(fit.sample)) {
    result.note +=
        std::string(result.note.empty() ? "" : " ") +
        "The test takes the weights for frequencies. If they are survey weights, it rejects too often.";
  }
  return result;
}

}  // namespace efakit
