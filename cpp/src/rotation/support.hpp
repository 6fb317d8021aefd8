#pragma once

#include <optional>

#include "rotation/problem.hpp"

namespace efakit::rotation {

/// An orthogonal basis of the factors in which only the first `rank` have loadings.
struct Support {
  MatrixXd basis;
  Index rank = 0;
};

/// Empty if every factor takes part in the rotation. A factor without loadings does not: it would
/// take a share of the others, and could correlate with them at no cost. Neither, in an oblique
/// rotation, does one whose loadings depend linearly on the others'.
[[nodiscard]] std::optional<Support> reduced_support(const Problem& problem);

}  // namespace efakit::rotation
