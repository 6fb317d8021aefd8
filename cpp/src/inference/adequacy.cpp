#include "efakit/adequacy.hpp"

#include <algorithm>
#include <cmath>

#include "correlation/design.hpp"
#include "correlation/inverse.hpp"
#include "inference/chi_square.hpp"
#include "inference/distributions.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message one_variable{"too_few_variables", Kind::too_few_variables,
                               "Sampling adequacy needs at least 2 variables.",
                               "取样适切性至少需要 2 个变量。"};

constexpr Message lacks_n_obs{
    "no_sphericity_test", Kind::note,
    "Bartlett's test is left out, because it needs the number of observations: give n_obs.",
    "巴特利特检验需要个案数 n_obs。"};

constexpr Message not_pearson{"no_sphericity_test", Kind::note,
                              "Bartlett's test is left out, because its chi-square distribution does not "
                              "hold for {correlation} correlations.",
                              "巴特利特检验的卡方分布不适用于这类相关系数，因此略去该检验。"};

constexpr Message was_smoothed{
    "no_sphericity_test", Kind::note,
    "Bartlett's test is left out, because its chi-square distribution does not hold for a smoothed matrix.",
    "巴特利特检验的卡方分布不适用于经过平滑的矩阵，因此略去该检验。"};

constexpr Message has_gaps{"no_sphericity_test", Kind::note,
                           "Bartlett's test is left out, because it would count incomplete rows as whole "
                           "ones, and so overstate the evidence.",
                           "巴特利特检验会把不完整的个案当作完整个案而夸大证据，因此略去该检验。"};

constexpr Message too_few_rows{
    "no_sphericity_test", Kind::note,
    "Bartlett's test is left out, because it needs more observations than variables.",
    "巴特利特检验要求个案数多于变量数，因此略去该检验。"};

constexpr Message smallest_pair{
    "conservative_sphericity_test", Kind::note,
    "Bartlett's test counts only the {n_obs} rows of the smallest pair, so it is conservative.",
    "巴特利特检验只按最小的一对的 {n_obs} 个个案计算，结果偏保守。"};

constexpr Message too_few_effective_rows{
    "no_sphericity_test", Kind::note,
    "Bartlett's test is left out, because the sampling design is worth only {n_obs:.0f} independent rows.",
    "该抽样设计只相当于 {n_obs:.0f} 个独立个案，因此略去巴特利特检验。"};

constexpr Message effective_rows{
    "effective_rows", Kind::note,
    "Bartlett's test counts {n_obs:.0f} rows: as many independent ones as the sampling design is worth.",
    "巴特利特检验按 {n_obs:.0f} 个个案计算，即该抽样设计相当的独立个案数。"};

constexpr Message exact_moments{
    "exact_sphericity_test", Kind::note,
    "With so few rows for each variable, the chi-square distribution makes Bartlett's test reject too often, "
    "so its p-value comes from the statistic's exact mean and variance.",
    "个案数相对于变量数较少时，按卡方分布计算的巴特利特检验过于容易拒绝，因此其显著性由统计量的精确均值和方差"
    "得出。"};

constexpr Message nearly_singular{
    "smoothed_kmo", Kind::note,
    "Smoothing leaves the matrix nearly singular, so KMO and MSA say little: take them from Pearson "
    "correlations of the same rows.",
    "平滑后的矩阵接近奇异，因此 KMO 和 MSA 参考价值有限：请改用同一批个案的 Pearson 相关来计算。"};

/// As correlations vanish they become equal to their partial correlations, so the limit is 1/2.
double share_of_correlations(double correlations, double partials) {
  return correlations + partials > 0 ? correlations / (correlations + partials) : 0.5;
}

double squares_off_diagonal(const Matrix& matrix, Index j) {
  const auto column = map(matrix).col(j);
  return column.head(j).squaredNorm() + column.tail(matrix.rows() - j - 1).squaredNorm();
}

void measure_sampling_adequacy(const Matrix& corr, const CorrelationInverse& inverse, Adequacy& result) {
  const Index p = corr.rows();
  const ArrayXd scale = inverse.diagonal.array().sqrt().inverse();
  result.anti_image = to_matrix(inverse.matrix());
  result.msa.resize(p);
  double all_correlations = 0;
  double all_partials = 0;
  for (Index j = 0; j < p; ++j) {
    map(result.anti_image).col(j).array() *= scale * scale[j];
    const double correlations = squares_off_diagonal(corr, j);
    const double partials = squares_off_diagonal(result.anti_image, j);
    result.anti_image(j, j) = result.msa[j] = share_of_correlations(correlations, partials);
    all_correlations += correlations;
    all_partials += partials;
  }
  result.kmo = share_of_correlations(all_correlations, all_partials);
}

/// Null if the test holds. Under pairwise deletion every correlation rests on at least n_obs rows, so
/// the test keeps its level.
const Message* obstacle_to_test(const Sample& sample) {
  const SampleSummary& summary = sample.summary();
  if (!summary.n_obs) return &lacks_n_obs;
  if (summary.method != Correlation::pearson) return &not_pearson;
  if (summary.smoothed) return &was_smoothed;
  if (summary.incomplete && summary.missing != Missing::pairwise) return &has_gaps;
  return *summary.n_obs <= static_cast<double>(sample.n_variables()) ? &too_few_rows : nullptr;
}

void test_sphericity(const Sample& sample, Adequacy& result) {
  const Index p = sample.n_variables();
  result.bartlett_df = p * (p - 1) / 2;
  if (const Message* obstacle = obstacle_to_test(sample)) {
    result.notes.push_back((*obstacle)({{"correlation", name_of(sample.summary().method)}}));
    return;
  }
  const double n = design_size(sample);
  if (!(n > static_cast<double>(p))) {
    result.notes.push_back(too_few_effective_rows({{"n_obs", n}}));
    return;
  }
  const auto df = static_cast<double>(result.bartlett_df);
  const double multiplier = bartlett_multiplier(n, p, 0);
  double chi2 = std::max(-multiplier * result.log_determinant, 0.0);
  result.bartlett_chi2 = chi2;
  // A mean that is this many standard deviations too high raises a level of 5% to 5.5%. Below it, p stays
  // the one that other programs print. With n > 10 p^2 it is far below, and the moments lose their digits.
  constexpr double tolerated_bias = 0.05;
  if (n < 20 * (df + static_cast<double>(p))) {
    const MeanAndVariance exact = null_log_determinant(n, static_cast<int>(p));
    if ((multiplier * exact.mean) - df > tolerated_bias * std::sqrt(2 * df)) {
      result.notes.push_back(exact_moments());
      chi2 = df - ((result.log_determinant + exact.mean) * std::sqrt(2 * df / exact.variance));
    }
  }
  result.bartlett_p = chi_square_upper_tail(chi2, df);
  if (sample.summary().incomplete)
    result.notes.push_back(smallest_pair({{"n_obs", sample.n_obs().value_or(n)}}));
  if (n != sample.n_obs()) result.notes.push_back(effective_rows({{"n_obs", n}}));
}

}  // namespace

Adequacy adequacy(const Sample& sample) {
  if (sample.n_variables() < 2) throw InputError(one_variable());
  const CorrelationInverse inverse = invert(sample, "Sampling adequacy");
  Adequacy result;
  result.log_determinant = inverse.log_determinant;
  measure_sampling_adequacy(sample.corr(), inverse, result);
  test_sphericity(sample, result);
  if (sample.summary().smoothed) result.notes.push_back(nearly_singular());
  result.note = text_of(result.notes);
  return result;
}

}  // namespace efakit
