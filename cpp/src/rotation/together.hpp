#pragma once

#include <span>

#include "rotation/problem.hpp"
#include "rotation/solver.hpp"

namespace efakit::rotation {

/// Whether problems of this size and method are solved faster one in each lane.
[[nodiscard]] bool suits_lanes(const Problem& problem);

/// Whether two problems of one size and request can share the lanes of a vector.
[[nodiscard]] bool can_share_lanes(const Problem& first, const Problem& second);

/// The solution from the first start of each problem, or from start_near() if there is a `reference`. There
/// are no more than an Item has lanes, and each result depends on its own problem alone.
void solve_in_lanes(std::span<const Problem* const> problems, const Matrix* reference,
                    std::span<Solution> solutions);

}  // namespace efakit::rotation
