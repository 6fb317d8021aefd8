// The classical statistics, as factanal and psych define them, and the choice between them and the robust
// ones.
#include "efakit/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "correlation/design.hpp"
#include "correlation/dimensions.hpp"
#include "correlation/effective_rows.hpp"
#include "efakit/conventions.hpp"
#include "efakit/description.hpp"
#include "extraction/start.hpp"
#include "extraction/traits.hpp"
#include "inference/chi_square.hpp"
#include "inference/distributions.hpp"
#include "inference/robust/estimator.hpp"
#include "inference/robust/indices.hpp"
#include "linalg/cholesky.hpp"
#include "model/fit.hpp"
#include "model/kept.hpp"
#include "runtime/crew.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message no_test_for_method{
    "no_test", Kind::note,
    "Only maximum likelihood, GLS, ULS, DWLS and the converged principal axis have a chi-square test and the "
    "indices that are built on it.",
    "只有最大似然法、GLS、ULS、DWLS 和迭代至收敛的主轴法才有卡方检验及相应的拟合指数。"};

constexpr Message no_classical_test{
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
    "The classical chi-square test holds only for Pearson correlations of complete rows. The robust test, "
    "inference=\"robust\", holds for these too, if the sample has its rows. Otherwise judge the fit by the "
    "SRMR.",
    "经典卡方检验只适用于完整个案的 Pearson 相关。若样本含有原始数据，可使用稳健检验 "
    "inference=\"robust\"；否则请用 SRMR 判断拟合。"};

constexpr Message no_saturated_model{
    "no_test", Kind::note,
    "The correlation matrix cannot be estimated from these incomplete rows, so the model was fitted to the "
    "rows "
    "themselves. A test and fit indices would compare it with that matrix, so there are none.",
    "无法由这些不完整的个案估计相关矩阵，因此模型直接拟合于个案。检验和拟合指数需要与该矩阵比较，因此均无法给"
    "出。"};

constexpr Message large_and_sparse{
    "no_test", Kind::note,
    "There is no chi-square test for sparse data of so many variables, whose matrix is not formed.",
    "变量如此多的稀疏数据不会生成相关矩阵，因此没有卡方检验。"};

constexpr Message normal_for_sparse{
    "normal_theory", Kind::note,
    "Normal theory applies, because the robust test and standard errors need dense rows. Sparse data are far "
    "from normal, so pass data.toarray() if these matter.",
    "稳健检验和稳健标准误需要稠密数据，因此采用正态理论。稀疏数据远非正态，如需这些结果，请传入 "
    "data.toarray()。"};

constexpr Message was_smoothed{"no_test", Kind::note,
                               "There is no chi-square test, because smoothing takes away some of the "
                               "misfit. ULS and DWLS need no smoothing.",
                               "平滑会消除部分失拟，因此没有卡方检验。ULS 和 DWLS 无需平滑。"};

constexpr Message saturated{"no_test", Kind::note,
                            "The model has no degrees of freedom, so there is no test.",
                            "模型没有自由度，因此无法检验。"};

constexpr Message unconverged{"no_test", Kind::note,
                              "There is no chi-square test, because the solver did not converge.",
                              "迭代未收敛，因此没有卡方检验。"};

constexpr Message normal_for_lack_of_rows{
    "normal_theory", Kind::note,
    "Normal theory applies, because the robust test and standard errors need the rows of the data.",
    "稳健检验和稳健标准误需要原始数据，因此采用正态理论。"};

constexpr Message normal_by_convention{"normal_theory", Kind::note,
                                       "Normal theory applies, as it does in SPSS.",
                                       "与 SPSS 一致，采用正态理论。"};

constexpr Message weights_as_counts{
    "weights_as_counts", Kind::note,
    "The test takes the weights for frequencies. If they are survey weights, it rejects too often.",
    "此检验把权重视为频数。若为抽样权重，检验会过于容易拒绝模型。"};

constexpr Message ignores_design{"ignores_design", Kind::note,
                                 "The test ignores clusters and strata. With clusters it rejects too often.",
                                 "此检验未考虑群和层。存在群时，检验会过于容易拒绝模型。"};

/// 0 if n is unknown.
double multiplier(const Sample& sample, Index n_factors) {
  return sample.n_obs() ? bartlett_multiplier(sample.n_obs().value_or(0), sample.n_variables(), n_factors)
                        : 0;
}

/// Null if the fit has a test of this kind.
const Message* why_no_test(const Fit& fit, Inference inference) {
  const Sample& sample = fit.sample;
  const bool is_classical = inference == Inference::normal;
  if (is_classical && !traits_of(fit.options.method).has_chi_square) return &no_classical_test;
  if (!has_sandwich(fit.options)) return &no_test_for_method;
  if (!sample.n_obs()) return &lacks_n_obs;
  if (!sample.has_correlations()) return &no_saturated_model;
  if (sample.is_matrix_free() && !sample.is_wide()) return &large_and_sparse;
  if (is_short_of_rows(sample) || (is_classical && multiplier(sample, fit.n_factors()) <= 0))
    return &too_few_rows;
  if (is_classical && !sample.has_normal_theory()) return &not_pearson;
  if (sample.summary().smoothed) return &was_smoothed;
  if (degrees_of_freedom(sample.n_variables(), fit.n_factors()) <= 0) return &saturated;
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
  // For large sparse data the sum would take far longer than the fit.
  if (!sample.has_row_products() || !has_spectrum(sample)) return {};
  const Correlations correlations(sample);
  return std::max(
      least_squares_unit * least_squares(correlations, VectorXd::Ones(point.n_variables())).value(point),
      0.0);
}

std::optional<double> srmr(const Fit& fit) {
  if (const KeptOfMatrix* kept = kept_of_matrix(fit)) return kept->srmr;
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

void add_classical_statistics(const Fit& fit, double chi2, double df, Statistics& result) {
  const double n = fit.sample.n_obs().value_or(0);
  const auto bound = [&](double probability) {
    return std::sqrt(noncentrality_for(chi2, df, probability) / (df * (n - 1)));
  };
  result.chi2 = chi2;
  result.scaling = 1;
  result.rmsea = std::sqrt(std::max((chi2 / (df * n)) - (1 / (n - 1)), 0.0));
  result.rmsea_interval = {bound(0.95), bound(0.05)};
  add_incremental_indices(fit, chi2, df, result);
  if (has_survey_weights(fit.sample)) result.notes.push_back(weights_as_counts());
  if (has_clusters_or_strata(fit.sample)) result.notes.push_back(ignores_design());
}

/// These compare likelihoods, so they rest on the classical statistic wherever there is one.
void add_information_criteria(const Fit& fit, double df, Statistics& result) {
  const double n = is_robust(fit) ? design_size(fit.sample) : fit.sample.n_obs().value_or(0);
  const double rows = bartlett_multiplier(n, fit.sample.n_variables(), fit.n_factors());
  const double chi2 =
      result.classical_chi2 && rows > 0 ? rows * fit.extraction.objective : result.chi2.value_or(0);
  result.aic = chi2 - (2 * df);
  result.bic = chi2 - (df * std::log(n));
}

}  // namespace

std::optional<double> classical_chi_square(const Fit& fit) {
  if (why_no_test(fit, Inference::normal) != nullptr) return {};
  return multiplier(fit.sample, fit.n_factors()) * fit.extraction.objective;
}

Statistics statistics(const Fit& fit) {
  if (fit.kept && fit.kept->statistics) return *fit.kept->statistics;
  const Crew crew;
  const RowsInUse rows(fit.sample);
  Statistics result{.inference = is_robust(fit) ? Inference::robust : Inference::normal};
  const Index free = degrees_of_freedom(fit.sample.n_variables(), fit.n_factors());
  const auto df = static_cast<double>(free);
  if (traits_of(fit.options.method).is_model && free >= 0) result.df = free;
  result.srmr = srmr(fit);
  result.classical_chi2 = classical_chi_square(fit);
  if (result.classical_chi2) result.classical_p_value = chi_square_upper_tail(*result.classical_chi2, df);

  if (result.inference != fit.options.inference && has_sandwich(fit.options)) {
    const Message& for_rows = fit.sample.summary().is_sparse ? normal_for_sparse : normal_for_lack_of_rows;
    result.notes.push_back(rules_of(fit.options.convention).assumes_normality ? normal_by_convention()
                                                                              : for_rows());
  }
  if (const Message* obstacle = why_no_test(fit, result.inference)) {
    result.notes.push_back((*obstacle)());
  } else if (is_robust(fit)) {
    add_robust_statistics(fit, result);
  } else {
    add_classical_statistics(fit, result.classical_chi2.value_or(0), df, result);
  }
  if (result.chi2) {
    result.p_value = chi_square_upper_tail(*result.chi2, df);
    add_information_criteria(fit, df, result);
  }
  result.note = text_of(result.notes);
  return result;
}

}  // namespace efakit
