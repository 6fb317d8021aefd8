#include "correlation/ordinal/empty_cells.hpp"

#include <algorithm>

namespace efakit {
namespace {

bool is_monotone(const In& counts, int direction) {
  Index reached = 0;
  for (Index step = 0; step < counts.cols(); ++step) {
    const Index b = direction > 0 ? step : counts.cols() - 1 - step;
    for (Index a = 0; a < counts.rows(); ++a) {
      if (counts(a, b) == 0) continue;
      if (a < reached) return false;
      reached = a;
    }
  }
  return true;
}

bool one_item_determines_the_other(const In& counts) {
  const auto occupied = counts.array() > 0;
  return occupied.rowwise().count().maxCoeff() == 1 || occupied.colwise().count().maxCoeff() == 1;
}

}  // namespace

TableShape shape_of(const In& counts) {
  const bool rising = is_monotone(counts, 1);
  const bool falling = is_monotone(counts, -1);
  return {.rising = rising,
          .falling = falling,
          .needs_correction = rising != falling && !one_item_determines_the_other(counts)};
}

void correct_for_continuity(Out counts) {
  const VectorXd row_shares = counts.rowwise().sum() / counts.sum();
  double expected_in_empty = 0;
  // No cell gives up more than half of what it holds. In a 2 x 2 table only weights can make that bind.
  double longest_step = infinity;
  for (Index b = 0; b < counts.cols(); ++b) {
    const double total = counts.col(b).sum();
    for (Index a = 0; a < counts.rows(); ++a) {
      const double excess = counts(a, b) - (row_shares[a] * total);
      if (counts(a, b) == 0) expected_in_empty -= excess;
      if (excess > 0) longest_step = std::min(longest_step, counts(a, b) / (2 * excess));
    }
  }
  const double step = std::min(0.5 / expected_in_empty, longest_step);
  for (Index b = 0; b < counts.cols(); ++b) {
    const double total = counts.col(b).sum();
    counts.col(b) += step * ((total * row_shares) - counts.col(b));
  }
}

}  // namespace efakit
