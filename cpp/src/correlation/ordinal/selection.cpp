#include "correlation/ordinal/selection.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace efakit {

RowSelection rows_that_count(Index n_rows, const Vector& weights) {
  constexpr double most_repeats = 2;
  RowSelection selection;
  if (weights.empty()) {
    selection.rows.resize(n_rows);
    std::iota(selection.rows.begin(), selection.rows.end(), 0);
    return selection;
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const bool whole = std::ranges::all_of(weights, [](double weight) { return weight == std::floor(weight); });
  if (whole && total <= most_repeats * static_cast<double>(n_rows)) {
    return repeat_rows(weights, static_cast<Index>(total));
  }
  for (Index row = 0; row < n_rows; ++row) {
    if (weights[row] == 0) continue;
    selection.rows.push_back(row);
    selection.weights.push_back(weights[row]);
  }
  return selection;
}

RowSelection repeat_rows(const Vector& weights, Index count) {
  const double spacing = std::accumulate(weights.begin(), weights.end(), 0.0) / static_cast<double>(count);
  RowSelection selection;
  std::vector<Index>& rows = selection.rows;
  rows.reserve(count);
  double cumulative = 0;
  for (Index row = 0; row < std::ssize(weights); ++row) {
    cumulative += weights[row];
    while ((static_cast<double>(rows.size()) + 0.5) * spacing < cumulative) rows.push_back(row);
  }
  return selection;
}

}  // namespace efakit
