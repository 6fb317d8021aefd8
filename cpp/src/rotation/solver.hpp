#pragma once

#include <algorithm>

#include "linalg/dense.hpp"

namespace efakit::rotation {

/// A solver has converged when its next step would rotate no factor by more than this, in radians: a
/// tenth of the extraction's default tolerance, so that rotating adds nothing to its error.
inline constexpr double tight_tolerance = 1e-9;
/// As far as single precision is taken: a hundred times its rounding error.
inline constexpr double rough_tolerance = 1e-5;
// A start is dropped if, converged this far, it is just above a known optimum. The value then exceeds
// its minimum by about the square of this, times the curvature, and the slack allows ten times that.
inline constexpr double loose_tolerance = 1e-3;
/// What a solution has reached that no solver will take further.
inline constexpr double by_convention = 0;

struct Solution {
  /// The rotation matrix T.
  MatrixXd transformation;
  double value = 0;
  /// About how much a rotation by one radian changes the value: the scale on which values are compared.
  double curvature = 0;
  /// The tolerance that it has converged to, if any.
  double reached = infinity;
  /// Whether it was found in single precision, to which alone the value holds and T is admissible.
  bool is_rough = false;
  /// How far the last sweeps turned each pair past its optimum, as a share of the angle.
  double relaxation = 0;

  [[nodiscard]] bool converged() const { return reached < infinity; }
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
  /// How far a solution is taken while it may still be beaten.
  [[nodiscard]] virtual double interim_tolerance() const { return tight_tolerance; }
};

/// For large problems: single precision as far as it goes, and then double. Views both solvers.
class Relay final : public Solver {
 public:
  Relay(Solver& rough, Solver& exact) : rough_(rough), exact_(exact) {}

  void minimize(Solution& solution, double tolerance) override {
    const double handover = std::max(tolerance, rough_tolerance);
    if (solution.reached > handover) rough_.minimize(solution, handover);
    exact_.minimize(solution, tolerance);
  }
  [[nodiscard]] double interim_tolerance() const override { return rough_tolerance; }

 private:
  Solver& rough_;
  Solver& exact_;
};

}  // namespace efakit::rotation
