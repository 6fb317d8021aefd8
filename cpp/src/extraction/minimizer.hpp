#pragma once

#include <vector>

#include "extraction/expected_hessian.hpp"
#include "linalg/secants.hpp"

namespace efakit {

struct Stopping {
  double tolerance;
  int max_iterations;
};

/// Where a descent ended.
struct Optimum {
  Parameters point;
  double value = 0;
  double rounding = 0;
  /// The largest element of the projected gradient, each over its variable's weight K_ii.
  double gradient_norm = 0;
  int n_iterations = 0;
  bool converged = false;
};

/// Minima whose values differ by less than this are one: at n = 10^6 it is a chi-square of 0.001.
inline constexpr double same_value = 1e-9;

/// An optimum that an earlier start reached.
struct KnownOptimum {
  VectorXd uniquenesses;
  double value;
};

/// Minimises a criterion over loadings and uniquenesses together, with uniquenesses above their bound.
///
/// A step is Newton's under the expected Hessian, corrected by secants for the curvature that misfit
/// adds, and safeguarded by a line search. It costs one product of R with m columns and no
/// eigenproblem. Small buffers are kept from one problem to the next. docs/solver.md derives it.
class Minimizer {
 public:
  /// Stops early, unconverged, once it is bound for one of the `known_optima`.
  [[nodiscard]] Optimum minimize(const Criterion& criterion, Bounds& bounds, Parameters start,
                                 const Stopping& stopping,
                                 const std::vector<KnownOptimum>& known_optima = {});

 private:
  struct Move {
    /// The directional derivatives along the step, at its two ends.
    double slope_before;
    double slope_after;
    double change;
  };

  void prepare(Parameters start);
  [[nodiscard]] double gradient_norm(const Criterion& criterion);
  [[nodiscard]] bool place_trial(double length);
  [[nodiscard]] Move evaluate_trial(const Criterion& criterion);
  [[nodiscard]] bool line_search(const Criterion& criterion, bool is_slow);
  void update_hessian(int iteration);

  Bounds* bounds_ = nullptr;
  Parameters point_;
  Parameters trial_;
  Parameters direction_;
  Evaluation here_;
  Evaluation there_;
  VectorXd clipped_;
  Metric metric_;
  ExpectedHessian hessian_;
  Secants secants_;
  /// How far the point has moved since `hessian_` was updated, in the metric of that Hessian.
  double distance_ = 0;
};

/// Whether a point with these uniquenesses and this value has reached, or is about to reach, a known optimum.
[[nodiscard]] bool is_near(const std::vector<KnownOptimum>& known_optima, const Bounds& bounds,
                           const In& uniquenesses, double value);

}  // namespace efakit
