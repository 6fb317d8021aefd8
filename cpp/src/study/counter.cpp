#include "study/counter.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "retention/rules.hpp"
#include "runtime/checks.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message rule_replaced{
    "rule_replaced", Kind::fallback,
    "The rule '{rule}' has no answer here, so eigenvalues above 1 set the number of factors. {reason}",
    "所选准则无法给出结果，因此改用“特征值大于 1”确定因子个数。{reason}"};

constexpr Message count_lowered{"count_lowered", Kind::fallback,
                                "The rule suggests {suggested} factors, but the degrees of freedom allow "
                                "only {most}, so {most} were fitted. method=\"pc\" has no such limit.",
                                "该准则建议 {suggested} 个因子，但自由度最多只允许 {most} 个，因此拟合了 "
                                "{most} 个。method=\"pc\" 没有此限制。"};

constexpr Message count_raised{"count_raised", Kind::fallback,
                               "The correlations are no larger than those of unrelated variables, but one "
                               "factor was fitted all the same.",
                               "变量之间的相关不高于无关变量的水平，但仍然拟合了一个因子。"};

constexpr Message rules_left_out{
    "rules_left_out", Kind::note,
    "The slower rules are left out for a sample of this size; efakit.retention runs them all.",
    "数据规模较大，已略去较慢的准则；efakit.retention 可计算全部准则。"};

constexpr Message few_replications{
    "few_replications", Kind::note,
    "To save time, parallel analysis made {n_replications} replications; n_replications sets the number.",
    "为节省时间，平行分析只模拟了 {n_replications} 次；可用 n_replications 指定次数。"};

// Up to this many variables, every rule together takes about a second.
constexpr Index most_variables_for_all_rules = 150;

// The fewest of which one can lie beyond the 95% quantile.
constexpr Index enough_replications = 20;

/// In multiplications, roughly: an eigenproblem, and the correlations of the permuted rows if it takes those.
double replication_cost(const Sample& sample) {
  const auto p = static_cast<double>(sample.n_variables());
  const double order = std::min(p, sample.n_obs().value_or(p));
  const std::optional<DataView> data = sample.data();
  if (!data || !needs_permutations(sample)) return std::pow(order, 3);
  const double width = sample.is_deferred() ? order : p;
  const double tables = sample.is_ordinal() ? 2000 * p * p : 0;
  return std::pow(order, 3) + (static_cast<double>(data->rows()) * p * ((width / 4) + 10)) + tables;
}

/// It depends on the sample alone, never on the clock, so that results repeat.
Index affordable_replications(const Sample& sample) {
  constexpr double budget = 3e9;  // a fraction of a second
  const Index least = sample.n_variables() <= most_variables_for_all_rules ? enough_replications : 2;
  const auto usual = static_cast<double>(ParallelOptions().n_replications);
  return std::max(least, static_cast<Index>(std::min(usual, budget / replication_cost(sample))));
}

}  // namespace

ParallelAnalysis quick_parallel_analysis(const Sample& sample, std::uint64_t seed) {
  const Index count = affordable_replications(sample);
  ParallelAnalysis found = parallel_analysis(sample, {.n_replications = count, .seed = seed});
  // Only large samples get so few. Their null eigenvalues vary by about 1%, so a margin of 5% settles it.
  const Index last = found.n_factors - 1;
  if (count >= enough_replications || last < 0 || found.observed[last] >= 1.05 * found.threshold[last])
    return found;
  return parallel_analysis(sample, {.n_replications = enough_replications, .seed = seed});
}

Index count_factors(const Sample& sample, RetentionRule rule, std::uint64_t seed) {
  const Verdict<Index> verdict = Counter(sample, seed).consult(rule);
  if (verdict.reason) throw InputError(*verdict.reason);
  return verdict.result.value_or(0);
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
  if (rule == RetentionRule::parallel && !n_replications_ && !retention_.parallel.was_tried()) {
    retention_.parallel = verdict_of([&] { return quick_parallel_analysis(sample_, seed_); });
  }
  apply(rule, sample_, {.n_replications = n_replications_.value_or(1), .seed = seed_}, {}, retention_);
  return retention_.answer(rule);
}

Findings Counter::survey(const FactorCount& wanted) {
  using enum RetentionRule;
  const bool is_small = sample_.n_variables() <= most_variables_for_all_rules;
  const bool affords_parallel = n_replications_ || affordable_replications(sample_) >= enough_replications;
  for (const RetentionRule rule : {parallel, kaiser, empirical_kaiser, map, bic}) {
    const bool is_quick =
        rule == kaiser || rule == empirical_kaiser || (rule == parallel && affords_parallel);
    if (is_small || is_quick || (wanted.rule() != nullptr && *wanted.rule() == rule)) consult(rule);
  }
  Findings notes;
  if (!is_small) notes.push_back(rules_left_out());
  const std::optional<ParallelAnalysis>& found = retention_.parallel.result;
  if (!n_replications_ && found && found->options.n_replications < ParallelOptions().n_replications) {
    notes.push_back(few_replications({{"n_replications", found->options.n_replications}}));
  }
  return notes;
}

Index Counter::follow(RetentionRule rule, bool of_covariances, Findings& choices) {
  if (rule != RetentionRule::kaiser) {
    const Verdict<Index> verdict = consult(rule);
    rule_ = rule;
    if (!verdict.reason) return verdict.result.value_or(0);
    choices.push_back(rule_replaced({{"rule", name_of(rule)}, {"reason", verdict.reason->finding()}}));
  }
  rule_ = RetentionRule::kaiser;
  return kaiser(eigenvalues(!of_covariances));
}

Index Counter::choose(const FactorCount& count, const FitOptions& options, Findings& choices) {
  if (const Index* number = count.number()) return *number;
  const bool of_covariances = analyses_covariances(options);
  const Index suggested = count.rule() != nullptr
                              ? follow(*count.rule(), of_covariances, choices)
                              : count_for_share(eigenvalues(!of_covariances), *count.share());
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
