// Which columns are items, with a few ordered answers, and which are measurements.
#pragma once

#include <optional>

#include "correlation/ordinal/coding.hpp"
#include "efakit/sample.hpp"

namespace efakit {

/// The column's categories, if it is an item as Correlation::mixed sees it.
[[nodiscard]] std::optional<Coding> as_item(DataView data, Index column, const RowSelection& rows);

/// Whether the sample holds its rows, and `count` or more of its variables are items.
[[nodiscard]] bool has_items(const Sample& sample, Index count);

[[nodiscard]] inline bool is_mostly_items(const Sample& sample) {
  return has_items(sample, (sample.n_variables() / 2) + 1);
}

}  // namespace efakit
