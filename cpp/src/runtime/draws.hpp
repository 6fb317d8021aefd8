// Random variates. The standard library's distributions differ between platforms, and are slower.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/random.hpp"

namespace efakit {

/// Fills `values` with independent standard normal variates.
void draw_normals(Random& random, std::span<double> values);

/// For any positive degrees of freedom, whole or not.
[[nodiscard]] double draw_chi_square(Random& random, double df);

/// The number of successes in `n_trials` < 2^53, each with this chance.
[[nodiscard]] std::int64_t draw_binomial(Random& random, std::int64_t n_trials, double chance);

/// Calls exchange(i, j) as the Fisher-Yates shuffle of `count` < 2^32 things does.
template <class Exchange>
void shuffle(Random& random, std::uint64_t count, const Exchange& exchange) {
  constexpr std::uint64_t low_half = 0xffffffffU;
  for (std::uint64_t i = 1; i < count; i += 2) {
    const std::uint64_t bits = random.bits();
    exchange(i, ((bits >> 32U) * (i + 1)) >> 32U);
    if (i + 1 < count) exchange(i + 1, ((bits & low_half) * (i + 2)) >> 32U);
  }
}

}  // namespace efakit
