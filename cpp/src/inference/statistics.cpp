// Fit statistics as factanal and psych define them.
#include "efakit/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "correlation/dimensions.hpp"
#include "correlation/effective_rows.hpp"
#include "extraction/start.hpp"
#include "extraction/traits.hpp"
#include "inference/chi_square.hpp"
#include "inference/distributions.hpp"
#include "linalg/cholesky.hpp"
#include "model/fit.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message no_test_for_method{
    "no_test", Kind::note,
    "Only maximum likelihood and GLS have a chi-square test and the indices that are built on it.",
    "只有最大似然法和广义最小平方法才有卡方检验及相应的拟合指数。"};

constexpr Message lacks_n_obs{"no_test", Kind::note,
                              "The chi-square test needs the number of observations, n_obs.",
                              "卡方检验需要个案数 n_obs。"};

constexpr Message too_few_rows{
    "no_test", Kind::note,
    "There is no chi-square test with so few observations for the number of variables.",
    "个案数相对于变量数太少，无法做卡方检验。"};

constexpr Message not_pearson{
    "no_test", Kind::note,
    "The chi-square test holds only for Pearson correlations of complete rows. Use the SRMR to judge the "
    "fit, and the bootstrap for uncertainty.",
    "卡方检验只适用于完整个案的 Pearson 相关。请用 SRMR 判断拟合，用自助法估计不确定性。"};

constexpr Message saturated{"no_test", Kind::note,
                            "The model has no degrees of freedom, so there is no test.",
                            "模型没有自由度，因此无法检验。"};

constexpr Message unconverged{"no_test", Kind::note,
                              "There is no chi-square test, because the solver did not converge.",
                              "迭代未收敛，因此没有卡方检验。"};

constexpr Message null_model_fits{
    "no_incremental_indices", Kind::note,
    "TLI and CFI are undefined, because the model with no factors already fits.",
    "没有因子的模型已能拟合数据，因此 TLI 和 CFI 没有定义。"};

constexpr Message weights_as_counts{
    "weights_as_counts", Kind::note,
    "The test takes the weights for frequencies. If they are survey weights, it rejects too often.",
    "此检验把权重视为频数。若为抽样权重，检验会过于容易拒绝模型。"};

/// Bartlett's (1950) n - 1 - (2p + 5)/6 - 2m/3, or 0 if n is unknown.
double multiplier(const Sample& sample, Index n_factors) {
  if (!sample.n_obs()) return 0;
  return sample.n_obs().value_or(0) - 1 -
         (static_cast<double>((2 * sample.n_variables()) + 5 + (4 * n_factors)) / 6);
}

/// Null if the fit has a chi-square test.
const Message* why_no_test(const Fit& fit) {
  const Sample& sample = fit.sample;
  if (!traits_of(fit.options.method).has_chi_square) {
    return &no_test_for_method;
  }
  if (!sample.n_obs()) return &lacks_n_obs;
  if (is_short_of_rows(sample) || multiplier(sample, fit.n_factors()) <= 0) {
    return &too_few_rows;
  }
  if (!sample.has_normal_theory()) {
    return &not_pearson;
  }
  if (degrees_of_freedom(sample.n_variables(), fit.n_factors()) <= 0) {
    return &saturated;
  }
  if (!fit.extraction.converged) return &unconverged;
  return nullptr;
}

/// The sum of all squared standardised residuals. Empty for a stored wide fit, which has no data.
std::optional<double> squared_residuals(const Sample& sample, const Parameters& point) {
  if (!sample.is_matrix_free()) {
    MatrixXd residuals = map(sample.corr());
    outer(point.loadings(), point.loadings(), residuals, Into::subtract);
    residuals.diagonal() -= point.uniquenesses();
    return residuals.squaredNorm();
  }
  if (!sample.has_rows()) return {};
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
  if (traits_of(fit.options.method).is_likelihood) return -log_determinant(fit.sample, "The null model");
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
    result.notes.push_back(null_model_fits());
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
  if (traits_of(fit.options.method).is_model && free >= 0) result.df = free;
  result.srmr = srmr(fit);
  result.chi2 = chi_square(fit);
  if (!result.chi2) {
    result.notes.push_back((*why_no_test(fit))());
    result.note = text_of(result.notes);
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
  if (has_survey_weights(fit.sample)) result.notes.push_back(weights_as_counts());
  result.note = text_of(result.notes);
  return result;
}

}  // namespace efakit
