#pragma once

#include <vector>

#include "efakit/matrix.hpp"

namespace efakit {

/// The rows of the data that count.
struct RowSelection {
  /// Ascending. A row may come several times.
  std::vector<Index> rows;
  /// One positive weight for each element of `rows`. Empty: each counts once.
  Vector weights;
};

/// Drops rows of weight 0, and turns small whole weights into repeats, which bit planes can count.
[[nodiscard]] RowSelection rows_that_count(Index n_rows, const Vector& weights);

/// `count` unweighted rows, each repeated in proportion to its weight: exactly so if the weights are whole
/// numbers that sum to `count`.
[[nodiscard]] RowSelection repeat_rows(const Vector& weights, Index count);

}  // namespace efakit
