// What to look at in each item before it is kept in a scale.
#pragma once

#include <vector>

#include "efakit/choices.hpp"
#include "efakit/fit.hpp"
#include "efakit/matrix.hpp"
#include "efakit/sample.hpp"

namespace efakit {

enum class ItemFlag : unsigned char {
  range,          ///< Most items have the same lowest and highest answer, and this one has not.
  blanks,         ///< Over a tenth of the rows lack it.
  skew,           ///< Its skewness is beyond 2.
  rare_category,  ///< A category has under 1% of its answers, or fewer than 5.
  weak_loading,   ///< No loading reaches 0.4.
  cross_loading,  ///< A second loading reaches 0.3.
  complexity,     ///< Its complexity is 2 or more.
};

template <>
struct Choices<ItemFlag> {
  static constexpr auto option = "flag";
  static constexpr std::array names{"range",        "blanks",        "skew",      "rare_category",
                                    "weak_loading", "cross_loading", "complexity"};
};

/// Each vector has an element for each variable, or none where the rows or the fit are lacking.
struct Screening {
  /// These are of every row that has a weight and any answer, even one that listwise deletion removes.
  Vector lowest;
  Vector highest;
  /// The share of those rows that lack the item.
  Vector blanks;
  /// As SPSS gives it.
  Vector skewness;
  /// The share of the answers in the rarest category that has any. NaN unless the variable is an item, with
  /// few categories.
  Vector rarest;
  /// The standardised loading of the largest size, and the next. A general factor counts toward the first
  /// alone.
  Vector main_loading;
  Vector second_loading;
  /// Hofmann's (1978) (sum l^2)^2 / sum l^4: how many factors it takes, besides a general one.
  Vector complexity;
  /// For each variable.
  std::vector<std::vector<ItemFlag>> flags;
};

/// Throws InputError unless the sample holds its rows.
[[nodiscard]] EFAKIT_API Screening screen_items(const Sample& sample);
[[nodiscard]] EFAKIT_API Screening screen_items(const Fit& fit);

/// Whether the sample holds rows, more than its variables, and most of those are items with few categories.
[[nodiscard]] EFAKIT_API bool is_questionnaire(const Sample& sample);

}  // namespace efakit
