#pragma once

#include "linalg/dense.hpp"

namespace efakit::rotation {

/// A solver has converged when its next step would rotate no factor by more than this, in radians: a
/// tenth of the extraction's default tolerance, so that rotating adds nothing to its error.
inline constexpr double tight_tolerance = 1e-9;
// A start is dropped if, converged this far, it is just above a known optimum. The value then exceeds
// its minimum by about the square of this, times the curvature, and the slack allows ten times that.
inline constexpr double loose_tolerance = 1e-3;

struct Solution {
  /// The rotation matrix T.
  MatrixXd transformation;
  double value = 0;
  /// About how much a rotation by one radian changes the value: the scale on which values are compared.
  double curvature = 0;
  bool converged = false;
};

/// Finds a local minimum of a criterion of A T.
class Solver {
 public:
  Solver() = default;
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  virtual ~Solver() = default;

  /// Improves solution.transformation, which is admissible before and after, and sets the other members.
  virtual void minimize(Solution& solution, double tolerance) = 0;
};

}  // namespace efakit::rotation
