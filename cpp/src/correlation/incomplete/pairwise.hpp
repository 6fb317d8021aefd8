#pragma once

#include "data/blocks.hpp"

namespace efakit {

/// Each pair of variables over the rows that have both.
struct Pairs {
  /// NaN where one of the two is constant in those rows.
  Matrix corr;
  /// The smallest weight of a pair's rows.
  double n_obs = 0;
};

/// `z` has columns of mean 0 and deviation near 1, and NaN for gaps.
/// Throws InputError if a pair has fewer than 3 rows.
[[nodiscard]] Pairs measure_pairs(const ScaledData& z);

}  // namespace efakit
