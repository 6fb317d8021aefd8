#include "efakit/retention.hpp"

#include "efakit/description.hpp"
#include "efakit/fit.hpp"
#include "retention/candidates.hpp"
#include "retention/design_effect.hpp"
#include "retention/parallel_analysis.hpp"
#include "retention/rules.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message lacks_n_obs{"needs_n_obs", Kind::needs_n_obs,
                              "The empirical Kaiser criterion needs the number of observations: give n_obs.",
                              "经验 Kaiser 准则需要个案数 n_obs。"};

constexpr Message too_low_for_items{
    "rule_does_not_hold", Kind::undefined,
    "The empirical Kaiser limits are too low for {correlation} correlations, which vary more than Pearson's. "
    "Use parallel analysis.",
    "有序变量的相关系数比 Pearson 相关波动更大，经验 Kaiser 准则的界限对其过低。请使用平行分析。"};

constexpr Message too_low_for_gaps{
    "rule_does_not_hold", Kind::undefined,
    "The empirical Kaiser limits are too low under FIML, where they would count incomplete rows as whole "
    "ones. Use parallel analysis.",
    "在全息最大似然法下，经验 Kaiser 准则会把不完整的个案当作完整个案，界限过低。请使用平行分析。"};

constexpr Message too_large_and_sparse{
    "rule_does_not_hold", Kind::undefined,
    "For sparse data of this size the rule would take a large dense matrix. Use parallel analysis.",
    "对于如此规模的稀疏数据，该准则需要很大的稠密矩阵。请使用平行分析。"};

Index empirical_kaiser_of(const Sample& sample, const Vector& eigenvalues) {
  const std::optional<double> n = independent_rows(sample);
  const SampleSummary& summary = sample.summary();
  if (!n) throw InputError(lacks_n_obs());
  if (sample.is_ordinal()) throw InputError(too_low_for_items({{"correlation", name_of(summary.method)}}));
  if (summary.incomplete && summary.missing == Missing::fiml) throw InputError(too_low_for_gaps());
  return empirical_kaiser(eigenvalues, *n);
}

void find_eigenvalues(const Sample& sample, Retention& all) {
  if (all.eigenvalues.empty()) {
    const std::optional<ParallelAnalysis>& parallel = all.parallel.result;
    const bool is_known = parallel && parallel->options.kind == ParallelKind::components;
    all.eigenvalues = is_known ? parallel->observed : eigenvalues(sample);
  }
  all.kaiser = kaiser(all.eigenvalues);
}

NestOptions nest_options(const ParallelOptions& options) {
  return {.n_replications = options.n_replications, .quantile = options.quantile, .seed = options.seed};
}

template <class Result>
Verdict<Index> count_of(const Verdict<Result>& verdict) {
  if (verdict.result) return {.result = verdict.result->n_factors, .reason = {}};
  return {.result = {}, .reason = verdict.reason};
}

}  // namespace

void check_within_reach(RetentionRule rule, const Sample& sample) {
  if (has_spectrum(sample) || rule == RetentionRule::cv) return;
  // This says why there are none.
  if (!sample.has_correlations() && rule != RetentionRule::bic) static_cast<void>(sample.corr());
  if (sample.has_correlations() && rule != RetentionRule::parallel && rule != RetentionRule::automatic)
    throw InputError(too_large_and_sparse());
}

Verdict<Index> Retention::answer(RetentionRule rule) const {
  switch (rule) {
    case RetentionRule::automatic:
    case RetentionRule::parallel:
      return count_of(parallel);
    case RetentionRule::map:
      return count_of(map);
    case RetentionRule::bic:
      return count_of(bic);
    case RetentionRule::empirical_kaiser:
      return empirical_kaiser;
    case RetentionRule::nest:
      return count_of(nest);
    case RetentionRule::hull:
      return count_of(hull);
    case RetentionRule::cv:
      return count_of(cv);
    case RetentionRule::kaiser:
      break;
  }
  return {.result = eigenvalues.empty() ? std::nullopt : std::optional(kaiser), .reason = {}};
}

void apply(RetentionRule rule, const Sample& sample, const ParallelOptions& options,
           std::optional<Index> most_factors, Retention& all) {
  const auto once = [&](auto& verdict, const auto& work) {
    if (verdict.was_tried()) return;
    verdict = verdict_of([&] {
      check_within_reach(rule, sample);
      return work();
    });
  };
  switch (rule) {
    case RetentionRule::automatic:
    case RetentionRule::parallel:
      once(all.parallel, [&] { return parallel_analysis(sample, options); });
      break;
    case RetentionRule::map:
      once(all.map, [&] { return minimum_average_partial(sample); });
      break;
    case RetentionRule::bic:
      once(all.bic, [&] { return minimum_bic(sample, most_factors, options.seed); });
      break;
    case RetentionRule::nest:
      once(all.nest, [&] { return nest(sample, nest_options(options)); });
      break;
    case RetentionRule::hull:
      once(all.hull, [&] {
        const std::optional<ParallelAnalysis>& known = all.parallel.result;
        return known ? hull_after(sample, known->n_factors, most_factors)
                     : hull(sample, most_factors, options.seed);
      });
      break;
    case RetentionRule::cv:
      once(all.cv,
           [&] { return cross_validate(sample, {.most_factors = most_factors, .seed = options.seed}); });
      break;
    case RetentionRule::kaiser:
      if (has_spectrum(sample)) find_eigenvalues(sample, all);
      break;
    case RetentionRule::empirical_kaiser:
      once(all.empirical_kaiser, [&] {
        find_eigenvalues(sample, all);
        return empirical_kaiser_of(sample, all.eigenvalues);
      });
      break;
  }
}

Retention retention(const Sample& sample, const ParallelOptions& options, std::optional<Index> most_factors) {
  validate(options);
  check_most_factors(most_factors);
  using enum RetentionRule;
  const RowsInUse in_use(sample);
  Retention all;
  for (const RetentionRule rule : {parallel, kaiser, empirical_kaiser, map, bic, hull, cv})
    apply(rule, sample, options, most_factors, all);
  // Among many variables NEST can pass hundreds of minor factors, one fit at a time.
  all.nest = verdict_of([&] { return efakit::nest(sample, nest_options(options), 1); });
  return all;
}

}  // namespace efakit
