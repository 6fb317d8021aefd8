#include <algorithm>
#include <utility>
#include <vector>

#include "efakit/description.hpp"
#include "efakit/statistics.hpp"
#include "efakit/study.hpp"
#include "retention/parallel_analysis.hpp"
#include "retention/rules.hpp"
#include "runtime/crew.hpp"
#include "runtime/message.hpp"
#include "study/policy.hpp"

namespace efakit {
namespace {

constexpr Message wide{"wide", Kind::caution,
                       "There are no more observations than variables, so the tests are undefined and weak "
                       "factors may be chance.",
                       "个案数不多于变量数，因此无法做检验，较弱的因子可能只是偶然结果。"};

constexpr Message smoothed_kmo{
    "smoothed_kmo", Kind::caution,
    "The correlation matrix was smoothed and is nearly singular, so KMO and MSA say little.",
    "相关矩阵经过平滑且接近奇异，因此 KMO 和 MSA 参考价值有限。"};

constexpr Message low_kmo{
    "low_kmo", Kind::caution,
    "KMO is only {kmo:.3f}: the variables have too little in common for factors to be trusted.",
    "KMO 仅为 {kmo:.3f}：变量之间的共性太小，因子结果不可靠。"};

constexpr Message low_msa{
    "low_msa", Kind::caution,
    "MSA is under 0.5 for {names}. Consider leaving out the lowest, and running the analysis again.",
    "{names} 的 MSA 低于 0.5。可考虑去掉最低者后重新分析。"};

constexpr Message spherical{
    "spherical", Kind::caution,
    "Bartlett's test does not show that the variables are correlated at all (p = {p_value:.3f}).",
    "巴特利特检验未能表明变量之间存在相关（p = {p_value:.3f}）。"};

constexpr Message no_factors{
    "no_factors", Kind::caution,
    "No factors were found: the correlations are no larger than those of unrelated variables, so no model "
    "was fitted. To fit one anyway, give n_factors as a number.",
    "未发现因子：变量之间的相关不高于无关变量的水平，因此没有拟合模型。如仍需拟合，请用 n_factors "
    "指定个数。"};

constexpr Message more_factors_fit{
    "too_few_factors", Kind::caution,
    "There are probably more factors than the {n_factors} kept: with {better} the RMSEA falls from "
    "{rmsea_before:.3f} to {rmsea:.3f}.",
    "因子很可能多于所保留的 {n_factors} 个：取 {better} 个时 RMSEA 从 {rmsea_before:.3f} 降至 {rmsea:.3f}。"};

constexpr Message model_misfits{
    "poor_fit", Kind::caution,
    "The model fits poorly (RMSEA {rmsea:.3f}). There may be more factors than the {n_factors} kept, or "
    "variables that are related in ways that factors do not describe.",
    "模型拟合较差（RMSEA {rmsea:.3f}）。因子可能多于所保留的 {n_factors} "
    "个，或变量之间存在因子无法描述的关系。"};

// The limit of Browne and Cudeck's (1993) reasonable fit. The whole of the RMSEA's interval must lie beyond
// it.
constexpr double largest_reasonable_rmsea = 0.08;

// Kaiser's (1974) "unacceptable", less what rounds to it: two variables have 0.5 whatever they are.
constexpr double least_adequate = 0.4995;

Findings cautions_of(const Sample& sample, const Adequacy& adequacy) {
  std::vector<Index> low;
  for (Index j = 0; j < sample.n_variables(); ++j) {
    if (adequacy.msa[j] < least_adequate) low.push_back(j);
  }
  std::ranges::stable_sort(low, {}, [&](Index j) { return adequacy.msa[j]; });
  Findings found;
  if (sample.summary().smoothed) {
    found.push_back(smoothed_kmo());
  } else if (adequacy.kmo < least_adequate) {
    found.push_back(low_kmo({{"kmo", adequacy.kmo}}));
  } else if (!low.empty()) {
    found.push_back(low_msa({}, low));
  }
  // A test that counts only the smallest pair, and so under half of the rows, may simply lack the power.
  const bool counts_most_rows = 2 * sample.n_obs().value_or(0) >= sample.summary().weights.count;
  if (const double p_value = adequacy.bartlett_p.value_or(0); p_value > 0.05 && counts_most_rows)
    found.push_back(spherical({{"p_value", p_value}}));
  return found;
}

/// Components are no model of the correlations, and so cannot misfit them.
Findings misfit_of(const Fit& fit, Counter& counter) {
  if (fit.options.method == Method::pc || counter.rule() == RetentionRule::automatic) return {};
  if (const std::optional<BetterCount>& better = counter.better_than(fit.n_factors())) {
    return {more_factors_fit({{"n_factors", fit.n_factors()},
                              {"better", better->n_factors},
                              {"rmsea_before", better->rmsea_before},
                              {"rmsea", better->rmsea}})};
  }
  const Statistics found = statistics(fit);
  if (!found.rmsea_interval || found.rmsea_interval->first <= largest_reasonable_rmsea) return {};
  return {model_misfits({{"n_factors", fit.n_factors()}, {"rmsea", found.rmsea.value_or(0)}})};
}

/// `given` is the fit, if it was made already.
Study study_of(const Sample& sample, const StudyOptions& options, const Fit* given) {
  validate_request(options.n_factors, options.fit, sample.n_variables());
  if (options.n_replications) validate(ParallelOptions{.n_replications = *options.n_replications});
  const Crew crew;
  const RowsInUse in_use(sample);
  Counter counter(sample, options.fit.seed, options.n_replications);
  Study study{.sample = sample, .adequacy = verdict_of([&] { return adequacy(sample); })};
  study.retention_notes = counter.survey(under(options.fit.convention, options.n_factors));
  Minimizer minimizer;
  Decision decision = given != nullptr ? Decision{.fit = *given, .method = given->options.method}
                                       : decide(sample, options.n_factors, options.fit, counter, minimizer);
  study.fit = std::move(decision.fit);
  study.method = decision.method;
  study.rule = counter.rule();
  study.of_covariances =
      analyses_covariances({.method = study.method, .standardize = options.fit.standardize});
  study.eigenvalues = has_spectrum(sample) ? counter.eigenvalues(options.fit.standardize)
                                           : eigenvalues_to_report(sample, options.fit.standardize,
                                                                   study.fit ? study.fit->n_factors() : 0);
  study.retention = counter.retention();

  Findings& found = study.findings;
  found = sample.findings();
  if (sample.is_wide()) found.push_back(wide());
  if (study.adequacy.result) append(found, cautions_of(sample, *study.adequacy.result));
  append(found, findings(options.fit.rotation));
  if (study.fit) {
    append(found, own_findings(*study.fit));
    append(found, misfit_of(*study.fit, counter));
  } else {
    append(found, matrix_findings(sample));
    append(found, decision.choices);
    found.push_back(no_factors());
  }
  return study;
}

}  // namespace

Study analyze(const Sample& sample, const StudyOptions& options) {
  return study_of(sample, options, nullptr);
}

Study analyze(DataView data, const StudyOptions& options) {
  return analyze(with_suitable_correlation(Sample(data), options.fit), options);
}

Study analyze(const Fit& fit, std::optional<Index> n_replications) {
  return study_of(fit.sample, {fit.n_factors(), fit.options, n_replications}, &fit);
}

}  // namespace efakit
