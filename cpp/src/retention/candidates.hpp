// The models of different numbers of factors that a rule compares.
#pragma once

#include <cstdint>
#include <optional>

#include "efakit/fit.hpp"
#include "efakit/retention.hpp"

namespace efakit {

/// Maximum likelihood, or least squares for matrices that often lack an inverse.
[[nodiscard]] Method candidate_method(const Sample& sample);

/// Unrotated, and by the estimator whose test suits the sample, so that the count does not depend on the
/// extraction that follows it.
[[nodiscard]] Fit candidate(const Sample& sample, Index n_factors, std::uint64_t seed);

/// One descent, from the uniquenesses of a model of fewer factors if there are any. Least squares stands in
/// where the matrix proves to have no inverse.
[[nodiscard]] Fit next_candidate(const Sample& sample, Index n_factors, Method method, const Vector& start);

/// The most factors that a candidate can have.
[[nodiscard]] Index most_candidates(const Sample& sample);

/// Throws InputError unless it is unset or positive.
void check_most_factors(std::optional<Index> most_factors);

/// Throws InputError, saying how far it came, once its fits have cost `budget` multiplications.
[[nodiscard]] BicSearch minimum_bic(const Sample& sample, std::optional<Index> most_factors,
                                    std::uint64_t seed, double budget);

/// Throws InputError, saying how far it came, once it has cost as much as `most_rounds` parallel analyses.
[[nodiscard]] Nest nest(const Sample& sample, const NestOptions& options, double most_rounds);

/// The hull method, for a sample in which parallel analysis keeps `n_parallel` components.
[[nodiscard]] Hull hull_after(const Sample& sample, Index n_parallel, std::optional<Index> most_factors);

}  // namespace efakit
