#pragma once

#include <cstdint>
#include <optional>

#include "efakit/fit.hpp"
#include "efakit/retention.hpp"
#include "retention/hidden_factors.hpp"

namespace efakit {

/// Throws InputError for a share that is none. `option` is what the count is called in the message.
void validate(const FactorCount& count, const char* option);

/// The refusal for a rule that finds no factors.
[[nodiscard]] InputError no_factors_by(RetentionRule rule, const char* option);

/// Whether the options analyse the covariance matrix, whose eigenvalues then count the factors.
[[nodiscard]] bool analyses_covariances(const FitOptions& options);

/// Turns a FactorCount into a number, in the same way for every route. No rule runs twice.
class Counter {
 public:
  /// Views `sample`.
  Counter(const Sample& sample, std::uint64_t seed, std::optional<Index> n_replications = {})
      : sample_(sample), seed_(seed), n_replications_(n_replications) {}

  /// The number for these options, whose method is not automatic. It is 0 if the rule finds no factors.
  /// Where it is not what was asked for, `choices` gains the reason.
  [[nodiscard]] Index choose(const FactorCount& count, const FitOptions& options, Findings& choices);

  /// The automatic rule's second step: `suggested`, or the better count, for which `choices` gains the
  /// reason.
  [[nodiscard]] Index improve(Index suggested, Findings& choices);

  [[nodiscard]] const std::optional<BetterCount>& better_than(Index n_factors);

  /// The rule that the last choice followed, if any. It is the automatic one only if that changed the count.
  [[nodiscard]] std::optional<RetentionRule> rule() const { return rule_; }

  Verdict<Index> consult(RetentionRule rule);

  /// Runs the rules that the sample's size allows, and `wanted` in any case. Returns notes on the rest.
  Findings survey(const FactorCount& wanted);

  [[nodiscard]] const Retention& retention() const { return retention_; }

  [[nodiscard]] const Vector& eigenvalues(bool standardize);

 private:
  [[nodiscard]] Index follow(RetentionRule rule, bool of_covariances, Findings& choices);

  const Sample& sample_;
  std::uint64_t seed_;
  std::optional<Index> n_replications_;
  std::optional<RetentionRule> rule_;
  Retention retention_;
  Vector covariance_eigenvalues_;
  Index compared_ = 0;
  std::optional<BetterCount> better_;
};

}  // namespace efakit
