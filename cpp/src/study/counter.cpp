#include "study/counter.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "correlation/state.hpp"
#include "efakit/description.hpp"
#include "retention/candidates.hpp"
#include "retention/hidden_factors.hpp"
#include "retention/null_model.hpp"
#include "retention/rules.hpp"
#include "retention/sparse_null.hpp"
#include "runtime/checks.hpp"
#include "runtime/message.hpp"
#include "study/items.hpp"

namespace efakit {
namespace {

constexpr Message rule_replaced{
    "rule_replaced", Kind::fallback,
    "The rule '{rule}' has no answer here, so eigenvalues above 1 set the number of factors. {reason}",
    "所选准则无法给出结果，因此改用“特征值大于 1”确定因子个数。{reason}"};

constexpr Message bic_instead{
    "rule_replaced", Kind::fallback,
    "The rule '{rule}' has no answer here, so the BIC set the number of factors. {reason}",
    "所选准则无法给出结果，因此改用 BIC 确定因子个数。{reason}"};

constexpr Message parallel_instead{
    "rule_replaced", Kind::fallback,
    "The rule '{rule}' has no answer here, so parallel analysis set the number of factors. {reason}",
    "所选准则无法给出结果，因此改用平行分析确定因子个数。{reason}"};

constexpr Message count_capped{
    "count_lowered", Kind::fallback,
    "For sparse data of this size, parallel analysis keeps at most {most} factors, and there may be more. To "
    "fit more, give their number.",
    "对于如此规模的稀疏数据，平行分析最多保留 {most} 个因子，实际可能更多。如需更多，请直接指定个数。"};

constexpr Message count_lowered{"count_lowered", Kind::fallback,
                                "The rule suggests {suggested} factors, but the degrees of freedom allow "
                                "only {most}, so {most} were fitted. method=\"pc\" has no such limit.",
                                "该准则建议 {suggested} 个因子，但自由度最多只允许 {most} 个，因此拟合了 "
                                "{most} 个。method=\"pc\" 没有此限制。"};

constexpr Message count_raised{"count_raised", Kind::fallback,
                               "The correlations are no larger than those of unrelated variables, but one "
                               "factor was fitted all the same.",
                               "变量之间的相关不高于无关变量的水平，但仍然拟合了一个因子。"};

constexpr Message count_improved{
    "count_improved", Kind::fallback,
    "Parallel analysis suggests {suggested}, but {n_factors} factors were kept, because they fit far better: "
    "the RMSEA falls from {rmsea_before:.3f} to {rmsea:.3f}. That rule keeps too few factors when they "
    "correlate strongly, so use an oblique rotation. Naming the rule \"parallel\" follows it all the same.",
    "平行分析建议 {suggested} 个因子，但保留了 {n_factors} 个，因为拟合明显更好：RMSEA 从 {rmsea_before:.3f} "
    "降至 "
    "{rmsea:.3f}。因子之间高度相关时平行分析会保留过少，因此宜用斜交旋转。指定准则 \"parallel\" "
    "则完全按其结果。"};

constexpr Message coarse_items{
    "coarse_items", Kind::data,
    "Many items are binary, short or very skewed, so some of the {n_factors} factors may only group the "
    "items "
    "that are endorsed about equally often. Pearson correlations do that, and correlation=\"polychoric\" "
    "does "
    "not (method=, in a Sample; \"mixed\" if some columns are continuous).",
    "许多题项是二分的、类别很少或严重偏态，因此这 {n_factors} "
    "个因子中有些可能只是把选答率相近的题项归在一起。Pearson "
    "相关有此问题，correlation=\"polychoric\" 则没有（在 Sample 中为 method=；含连续变量时用 \"mixed\"）。"};

constexpr Message rules_left_out{
    "rules_left_out", Kind::note,
    "The slower rules are left out for a sample of this size; efakit.retention runs them all.",
    "数据规模较大，已略去较慢的准则；efakit.retention 可计算全部准则。"};

constexpr Message few_replications{
    "few_replications", Kind::note,
    "To save time, parallel analysis made {n_replications} replications; n_replications sets the number.",
    "为节省时间，平行分析只模拟了 {n_replications} 次；可用 n_replications 指定次数。"};

// What a rule may spend unless it is asked for, in multiplications: a fraction of a second. Costs depend on
// the sample alone, never on the clock, so that results repeat.
constexpr double budget = 3e9;

// Beyond this many variables, BIC's budget would seldom reach the number of factors.
constexpr Index most_variables_for_all_rules = 150;

// The fewest of which one can lie beyond the 95% quantile.
constexpr Index enough_replications = 20;

/// In multiplications, roughly: an eigenproblem, and the correlations of the permuted rows if it takes those.
double replication_cost(const Sample& sample) {
  const auto p = static_cast<double>(sample.n_variables());
  const double order = std::min(p, sample.n_obs().value_or(p));
  if (!sample.has_rows() || !needs_permutations(sample))
    return std::pow(order, 3) + cost_of_sparse_replication(sample);
  const double width = sample.is_matrix_free() ? order : p;
  const double tables = sample.is_ordinal() ? 2000 * p * p : 0;
  return std::pow(order, 3) + (static_cast<double>(sample.state().rows.count) * p * ((width / 4) + 40)) +
         tables;
}

Index affordable_replications(const Sample& sample) {
  const auto usual = static_cast<double>(ParallelOptions().n_replications);
  return static_cast<Index>(std::clamp(budget / replication_cost(sample), 2.0, usual));
}

RetentionRule first_step(RetentionRule rule, const Sample& sample) {
  if (rule != RetentionRule::automatic) return rule;
  return sample.has_correlations() ? RetentionRule::parallel : RetentionRule::bic;
}

}  // namespace

ParallelAnalysis quick_parallel_analysis(const Sample& sample, std::uint64_t seed) {
  const Index count = affordable_replications(sample);
  ParallelAnalysis found = parallel_analysis(sample, {.n_replications = count, .seed = seed});
  const Index last = found.n_factors - 1;
  if (count >= enough_replications || last < 0 || !has_spectrum(sample)) return found;
  // Only large samples get so few. Their null eigenvalues vary by about 1%, or 10% under heavy tails.
  const double margin = has_heavy_tails(sample) ? 1.5 : 1.05;
  if (found.observed[last] >= margin * found.threshold[last]) return found;
  return parallel_analysis(sample, {.n_replications = enough_replications, .seed = seed});
}

Index count_factors(const Sample& sample, RetentionRule rule, std::uint64_t seed) {
  Counter counter(sample, seed);
  const Verdict<Index> verdict = counter.consult(rule);
  if (verdict.reason) throw InputError(*verdict.reason);
  Findings unused;
  const Index suggested = verdict.result.value_or(0);
  return rule == RetentionRule::automatic ? counter.improve(suggested, unused) : suggested;
}

void validate(const FactorCount& count, const char* option) {
  const double* share = count.share();
  if (share == nullptr || (*share > 0 && *share < 1)) return;
  throw InputError(Kind::option, std::string(option) +
                                     " must be an int, or a share of variance between 0 and 1, not " +
                                     text(*share) + (*share == std::floor(*share) ? ".0." : "."));
}

InputError no_factors_by(RetentionRule rule, const char* option) {
  return {Kind::no_factors, "The rule '" + std::string(name_of(rule)) +
                                "' finds no factors: the correlations are no larger than those of unrelated "
                                "variables. To go on anyway, give " +
                                option + " as a number."};
}

bool analyses_covariances(const FitOptions& options) {
  return !options.standardize && !is_scale_free(options.method);
}

const Vector& Counter::eigenvalues(bool standardize) {
  Vector& values = standardize ? retention_.eigenvalues : covariance_eigenvalues_;
  if (values.empty()) values = efakit::eigenvalues(sample_, standardize);
  return values;
}

Verdict<Index> Counter::consult(RetentionRule rule) {
  rule = first_step(rule, sample_);
  if (rule == RetentionRule::kaiser && !has_spectrum(sample_)) {
    return verdict_of([&] {
      check_within_reach(rule, sample_);
      return Index{0};
    });
  }
  if (rule == RetentionRule::hull) consult(RetentionRule::parallel);
  if (rule == RetentionRule::parallel && !n_replications_ && !retention_.parallel.was_tried()) {
    retention_.parallel = verdict_of([&] { return quick_parallel_analysis(sample_, seed_); });
  }
  const Index n_replications = rule == RetentionRule::nest && !n_replications_
                                   ? std::max(affordable_replications(sample_), enough_replications)
                                   : n_replications_.value_or(1);
  apply(rule, sample_, {.n_replications = n_replications, .seed = seed_}, {}, retention_);
  return retention_.answer(rule);
}

Findings Counter::survey(const FactorCount& wanted) {
  using enum RetentionRule;
  const bool is_small = sample_.n_variables() <= most_variables_for_all_rules;
  const bool affords_parallel = n_replications_ || affordable_replications(sample_) >= enough_replications;
  if (wanted.rule() != nullptr) consult(*wanted.rule());
  if (affords_parallel) consult(parallel);
  consult(empirical_kaiser);
  if (is_small) consult(map);
  if (is_small && !retention_.bic.was_tried())
    retention_.bic = verdict_of([&] { return minimum_bic(sample_, {}, seed_, budget / 4); });
  Findings notes;
  if (!retention_.parallel.was_tried() || !is_small) notes.push_back(rules_left_out());
  const std::optional<ParallelAnalysis>& found = retention_.parallel.result;
  if (!n_replications_ && found && found->options.n_replications < ParallelOptions().n_replications) {
    notes.push_back(few_replications({{"n_replications", found->options.n_replications}}));
  }
  return notes;
}

Index Counter::improve(Index suggested, Findings& choices) {
  const std::optional<BetterCount>& better = better_than(suggested);
  if (!better) return suggested;
  rule_ = RetentionRule::automatic;
  choices.push_back(count_improved({{"suggested", suggested},
                                    {"n_factors", better->n_factors},
                                    {"rmsea_before", better->rmsea_before},
                                    {"rmsea", better->rmsea}}));
  return better->n_factors;
}

const std::optional<BetterCount>& Counter::better_than(Index n_factors) {
  if (compared_ == n_factors) return better_;
  compared_ = n_factors;
  const auto compare = [&]() -> std::optional<BetterCount> {
    const std::optional<BetterCount> better = better_count(sample_, n_factors, seed_);
    // Variables that are skewed alike correlate more, which a further factor would fit just as plainly.
    if (!better || has_coarse_items(sample_)) return {};
    return shows_factors(free_of_margins(sample_), better->n_factors) ? better : std::nullopt;
  };
  better_ = verdict_of(compare).result.value_or(std::nullopt);
  return better_;
}

Index Counter::follow(RetentionRule rule, bool of_covariances, Findings& choices) {
  if (rule != RetentionRule::kaiser || !has_spectrum(sample_)) {
    const Verdict<Index> verdict = consult(rule);
    rule_ = rule;
    if (!verdict.reason) return verdict.result.value_or(0);
    // Kaiser's rule is the last resort: among many variables it keeps hundreds of factors.
    const RetentionRule usual = first_step(RetentionRule::automatic, sample_);
    if (rule == usual && !has_spectrum(sample_)) throw InputError(*verdict.reason);
    if (rule != usual && (!has_spectrum(sample_) || !consult(usual).reason)) {
      const Message& replaced = usual == RetentionRule::bic ? bic_instead : parallel_instead;
      choices.push_back(replaced({{"rule", name_of(rule)}, {"reason", verdict.reason->finding()}}));
      return follow(usual, of_covariances, choices);
    }
    choices.push_back(rule_replaced({{"rule", name_of(rule)}, {"reason", verdict.reason->finding()}}));
  }
  rule_ = RetentionRule::kaiser;
  return kaiser(eigenvalues(!of_covariances));
}

Index Counter::choose(const FactorCount& count, const FitOptions& options, Findings& choices) {
  if (const Index* number = count.number()) return *number;
  const bool of_covariances = analyses_covariances(options);
  const RetentionRule* rule = count.rule();
  Index suggested = rule != nullptr ? follow(first_step(*rule, sample_), of_covariances, choices)
                                    : count_for_share(eigenvalues(!of_covariances), *count.share());
  if (rule != nullptr && options.method != Method::pc) {
    if (*rule == RetentionRule::automatic && rule_ == RetentionRule::parallel)
      suggested = improve(suggested, choices);
    if (suggested > 1 && has_coarse_items(sample_))
      choices.push_back(coarse_items({{"n_factors", suggested}}));
  }
  if (rule_ == RetentionRule::parallel && !has_spectrum(sample_) && suggested == most_leading_factors)
    choices.push_back(count_capped({{"most", most_leading_factors}}));
  if (suggested == 0 && options.always_fit) {
    choices.push_back(count_raised());
    return 1;
  }
  const Index most = max_factors(sample_, options);
  if (suggested <= most || most < 1) return suggested;
  choices.push_back(count_lowered({{"suggested", suggested}, {"most", most}}));
  return most;
}

}  // namespace efakit
