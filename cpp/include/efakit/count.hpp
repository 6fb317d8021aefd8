#pragma once

#include <concepts>
#include <variant>

#include "efakit/choices.hpp"
#include "efakit/matrix.hpp"

namespace efakit {

/// efakit/retention.hpp describes each, and what `automatic` does.
enum class RetentionRule : unsigned char {
  kaiser,
  parallel,
  map,
  empirical_kaiser,
  bic,
  nest,
  hull,
  cv,
  automatic
};

template <>
struct Choices<RetentionRule> {
  static constexpr auto option = "retention rule";
  static constexpr std::array names{"kaiser", "parallel", "map", "empirical_kaiser", "bic", "nest",
                                    "hull",   "cv",       "auto"};
};

/// How many factors to keep: a number such as 3, a share of the variance such as 0.8, or a rule.
/// A number is never changed. A share or a rule yields at most as many as the method can fit.
struct FactorCount {
  FactorCount(RetentionRule rule = RetentionRule::automatic) : value(rule) {}
  template <std::integral Whole>
  FactorCount(Whole number) : value(static_cast<Index>(number)) {}
  template <std::floating_point Fraction>
  FactorCount(Fraction share) : value(static_cast<double>(share)) {}

  /// Each is null unless the count is of that form.
  [[nodiscard]] const Index* number() const { return std::get_if<Index>(&value); }
  [[nodiscard]] const double* share() const { return std::get_if<double>(&value); }
  [[nodiscard]] const RetentionRule* rule() const { return std::get_if<RetentionRule>(&value); }

  std::variant<Index, double, RetentionRule> value;
};

}  // namespace efakit
