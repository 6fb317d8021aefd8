#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "efakit/errors.hpp"

namespace efakit {

/// Specialised for each enumeration of options: `option` is what the choice is called in messages,
/// and `names` spells the enumerators in order.
template <class Enum>
struct Choices;

template <class Enum>
concept Choice = requires { Choices<Enum>::names; };

template <Choice Enum>
std::string_view name_of(Enum choice) {
  return Choices<Enum>::names.at(static_cast<std::size_t>(choice));
}

/// What other programs call some choices, and efakit's name for each.
inline constexpr std::array<std::array<std::string_view, 2>, 3> synonyms{
    {{"minres", "uls"}, {"quartimin", "oblimin"}, {"tetrachoric", "polychoric"}}};

/// Throws InputError, listing the valid names, if `name` is neither one of them nor a synonym.
template <Choice Enum>
Enum parse(std::string_view name) {
  const auto& names = Choices<Enum>::names;
  std::string_view own = name;
  for (const auto& [foreign, meant] : synonyms) own = name == foreign ? meant : own;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (own == names[i]) return static_cast<Enum>(i);
  }
  std::string valid;
  for (const std::string_view each : names) valid.append(valid.empty() ? "" : ", ").append(each);
  throw InputError(Kind::option, "Unknown " + std::string(Choices<Enum>::option) + " '" + std::string(name) +
                                     "'. Choose one of: " + valid + ".");
}

template <>
struct Choices<Kind> {
  static constexpr auto option = "kind";
  static constexpr std::array names{"note",           "caution",     "fallback",     "data",
                                    "heywood",        "convergence", "option",       "input",
                                    "missing_values", "constant",    "too_few_rows", "too_few_variables",
                                    "singular",       "indefinite",  "scale",        "too_many_factors",
                                    "no_factors",     "needs_n_obs", "needs_rows",   "undefined",
                                    "mismatch",       "memory",      "damaged"};
};

template <>
struct Choices<Language> {
  static constexpr auto option = "language";
  static constexpr std::array names{"en", "zh"};
};

/// Whose stopping rules, normalisation, promax, factor order and tests to follow.
enum class Convention : unsigned char { efakit, spss, mplus };

template <>
struct Choices<Convention> {
  static constexpr auto option = "convention";
  static constexpr std::array names{"efakit", "spss", "mplus"};
};

/// As a number of starts: search for the best optimum as widely as the problem needs.
inline constexpr int automatic = 0;

}  // namespace efakit
