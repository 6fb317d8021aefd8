// The models of different numbers of factors that a rule compares.
#pragma once

#include <cstdint>
#include <optional>

#include "efakit/fit.hpp"
#include "efakit/retention.hpp"

namespace efakit {

/// Unrotated, and by the estimator whose test suits the sample, so that the count does not depend on the
/// extraction that follows it.
[[nodiscard]] Fit candidate(const Sample& sample, Index n_factors, std::uint64_t seed);

/// Throws InputError, saying how far it came, once its fits have cost `budget` multiplications.
[[nodiscard]] BicSearch minimum_bic(const Sample& sample, std::optional<Index> most_factors,
                                    std::uint64_t seed, double budget);

}  // namespace efakit
