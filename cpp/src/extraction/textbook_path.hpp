#pragma once

#include <optional>

#include "extraction/bounds.hpp"
#include "extraction/spectrum.hpp"

namespace efakit {

struct Destination {
  Parameters point;
  /// False if the iteration was still on its way.
  bool has_slowed;
};

/// Where the textbook iteration goes from `uniquenesses`, or nothing if it goes to the optimum of `known`.
///
/// Its steps are short, so it follows the slope into a basin that Newton's steps may jump over. That happens
/// where eigenvalues m and m + 1 can trade places on the way. So it is followed only until they cannot, which
/// for a clear structure is no step at all, or until it has slowed down and the minimiser can finish for it.
[[nodiscard]] std::optional<Destination> textbook_destination(const Criterion& criterion, Bounds& bounds,
                                                              VectorXd uniquenesses, Index n_factors,
                                                              Spectrum& known, int most_steps);

}  // namespace efakit
