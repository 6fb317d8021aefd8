#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "correlation/ordinal/selection.hpp"
#include "efakit/matrix.hpp"

namespace efakit {

using Code = std::uint32_t;

/// The most distinct values of a column that polychoric correlations accept.
inline constexpr Index max_categories = 50;

/// A column as the positions of its values among its distinct values, its levels.
struct Coding {
  /// One for each selected row. A missing value has the code n_levels().
  std::vector<Code> codes;
  /// Ascending.
  Vector levels;
  /// The weight of the rows at each level.
  Vector counts;
  double total = 0;
  bool complete = true;

  [[nodiscard]] Index n_levels() const { return std::ssize(levels); }
  [[nodiscard]] Code missing() const { return static_cast<Code>(levels.size()); }
};

/// One pass, without sorting. Empty if the column has more than max_categories levels.
[[nodiscard]] std::optional<Coding> code_categories(DataView data, Index column,
                                                    const RowSelection& selection);

/// For any number of levels.
[[nodiscard]] Coding code_by_sorting(DataView data, Index column, const RowSelection& selection);

}  // namespace efakit
