// What efakit has to say of a sample or a result. A warning, a line of a report and a refusal are views of
// it.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "efakit/matrix.hpp"

namespace efakit {

/// The class of a finding. Those from `option` on are refusals, which InputError carries.
enum class Kind : unsigned char {
  note,               ///< How to read a number, or why there is none.
  caution,            ///< The result is as asked for, but weak, as with a low KMO.
  fallback,           ///< A default was impossible, and something else took its place.
  data,               ///< The data can be analysed, but probably not as intended.
  heywood,            ///< A variance is on its lower bound.
  convergence,        ///< A solver stopped early.
  option,             ///< An option is unknown or out of its range.
  input,              ///< The input has the wrong shape or type, or impossible values.
  missing_values,     ///< There are gaps, and no policy that can cope with them.
  constant,           ///< A variable does not vary.
  too_few_rows,       ///< The analysis needs more observations.
  too_few_variables,  ///< The analysis needs more variables.
  singular,           ///< Some variables are linearly dependent.
  indefinite,         ///< The correlation matrix has a negative eigenvalue.
  scale,              ///< The variables' units are too extreme, or too far apart.
  too_many_factors,   ///< The sample does not have so many.
  no_factors,         ///< The rule for their number finds none.
  needs_n_obs,        ///< A matrix came without its number of observations.
  needs_rows,         ///< The sample does not hold the rows that the analysis reads.
  undefined,          ///< The quantity does not exist for this sample or fit.
  mismatch,           ///< Two inputs do not have the same variables or values.
  memory,             ///< The work would not fit in memory.
  damaged,            ///< What was stored contradicts itself.
};

enum class Language : unsigned char { en, zh };

struct Finding {
  /// A stable name, such as "heywood_case". A refusal that needs no name of its own has that of its kind.
  std::string code;
  Kind kind = Kind::note;
  /// The positions, from 0, of the variables that it is about.
  std::vector<Index> variables;
  /// The numbers that its text gives, by name.
  std::map<std::string, double> numbers;
  /// Its text in each Language, with "{columns}", "{names}" or "{pairs}" in place of the variables.
  std::array<std::string, 2> patterns;

  /// With the variables called by `names`, which has one for each of `variables`, or else by position.
  [[nodiscard]] EFAKIT_API std::string text(Language language = Language::en,
                                            std::span<const std::string> names = {}) const;
};

using Findings = std::vector<Finding>;

/// Their English texts, one after another.
[[nodiscard]] EFAKIT_API std::string text_of(const Findings& findings);

}  // namespace efakit
