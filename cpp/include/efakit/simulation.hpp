// Samples from a factor model.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "efakit/matrix.hpp"

namespace efakit {

/// Standard normal variables, L f + e, each of which may be cut into ordered answers.
struct Population {
  /// The pattern, p x m. The uniquenesses are 1 less the communalities.
  Matrix loadings;
  /// Empty for uncorrelated factors.
  Matrix factor_correlations;
  /// None, one list for all variables, or one for each. An answer is 1 plus the number of thresholds under
  /// the normal value. A variable with an empty list stays continuous.
  std::vector<Vector> thresholds;
};

/// Throws InputError unless the population exists, and so many rows of it fit in memory.
EFAKIT_API void validate(const Population& population, Index n_obs, Index n_samples = 1);

/// Fills `rows` with n_samples x n_obs x p values, row by row. A row depends only on the population, the
/// seed and its own numbers: not on n_obs, n_samples, the threads or, but for rounding, the platform.
EFAKIT_API void simulate(const Population& population, Index n_obs, Index n_samples, std::uint64_t seed,
                         std::span<double> rows);

/// The first of those samples, n_obs x p.
[[nodiscard]] EFAKIT_API Matrix simulate(const Population& population, Index n_obs, std::uint64_t seed = 0);

}  // namespace efakit
