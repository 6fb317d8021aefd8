#pragma once

#include <array>

#include "extraction/descent/descent.hpp"
#include "runtime/parallel.hpp"

namespace efakit {

template <class Real>
void write_lane(const double* values, int index, const Block<Real> block) {
  using namespace lanewise;
  for (Index i = 0; i < block.size(); ++i) set_lane(block.data[i], index, values[i]);
}

template <class Real>
void read_lane(const Block<Real> block, int index, double* values) {
  using namespace lanewise;
  for (Index i = 0; i < block.size(); ++i) values[i] = lane(block.data[i], index);
}

/// Raises uniquenesses to bounds that are all known.
template <class Real>
auto raise_to(const Block<Real> bounds) {
  return [bounds](const Block<Real> psi) {
    using namespace lanewise;
    for_each_row<Real>(psi.rows, [&](auto row) { row.set(psi, 0, max(row(psi), row(bounds))); });
  };
}

/// Takes `count` descents through the lanes, and refills each lane as it ends.
///
/// load(item, lane) writes the item's start to descent.trial(), and whatever else is its own. is_done()
/// returns the lanes that end after this trial. unload(item, lane) reads the result.
template <class Real, class Raise, class Load, class IsDone, class Unload>
void descend_each(Descent<Real>& descent, Objective<Real>& objective, const Block<Real> bounds,
                  const Raise& raise, Index count, const Load& load, const IsDone& is_done,
                  const Unload& unload) {
  using namespace lanewise;
  constexpr int width = width_of<Real>;
  const bool is_long = bounds.rows > 64;
  std::array<Index, width> items;
  items.fill(-1);
  Index next = 0;
  for (int n_trials = 1;; ++n_trials) {
    if (next < count && !all(descent.is_running())) {
      Real is_new = 0;
      for (int k = 0; k < width && next < count; ++k) {
        if (items[k] >= 0) continue;
        load(items[k] = next++, k);
        set_lane(is_new, k, 1);
      }
      raise(uniquenesses_of(descent.trial()));
      descent.begin(is_new > 0);
    }
    if (!any(descent.is_running())) return;
    if (is_long || n_trials % 256 == 0) checkpoint();
    const MaskOf<Real> is_stuck = descent.judge(objective);
    if (const auto ends = descent.is_running() && (is_done() || is_stuck); any(ends)) {
      const Real flags = select(ends, 1, 0);
      for (int k = 0; k < width; ++k) {
        if (lane(flags, k) > 0) unload(std::exchange(items[k], -1), k);
      }
      descent.end(ends);
    }
    descent.propose(objective, bounds, raise);
  }
}

}  // namespace efakit
