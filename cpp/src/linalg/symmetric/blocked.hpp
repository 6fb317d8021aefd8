// The full symmetric eigenproblem, for orders at which matrix products pay. These read the lower
// triangle only, and answer with NaN if it is not finite.
#pragma once

#include "linalg/decompositions.hpp"

namespace efakit {

/// Below these orders Eigen's unblocked solver is faster.
inline constexpr Index least_blocked_pairs = 44;
inline constexpr Index least_blocked_values = 12;

/// The `count` largest.
[[nodiscard]] Eigenpairs blocked_eigenpairs(In symmetric, Index count);
[[nodiscard]] VectorXd blocked_eigenvalues(In symmetric);

}  // namespace efakit
