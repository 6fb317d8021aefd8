// The limits of a descent. Only `gradient_rounding` bears on what counts as converged. The others are
// heuristics that shape the path, and so decide the time that it takes.
#pragma once

#include "efakit/matrix.hpp"

namespace efakit::descent_limits {

// The line search. Armijo's and Wolfe's constants are the usual ones for quasi-Newton steps (Nocedal and
// Wright 2006, section 3.1).
inline constexpr double sufficient_decrease = 1e-4;
inline constexpr double still_steep = 0.9;
// A rejected step shrinks to between these shares of itself (Dennis and Schnabel 1983, section 6.3).
inline constexpr double least_shrinkage = 0.5;
inline constexpr double most_shrinkage = 0.1;
// Forty halvings leave 1e-12 of a step, whose effect on the value is lost in rounding.
inline constexpr int max_trials = 40;
// A step that is still steep at its end is lengthened fourfold, five times at most.
inline constexpr double growth = 4;
inline constexpr double longest_length = 1000;
// Uniquenesses lie between 0 and 1, and the quadratic model is not to be trusted over much of that range.
inline constexpr double longest_uniqueness_step = 0.25;

// A secant pair divides by its curvature, which for an exact step is minus the first slope. With less than
// this share of that, it would lengthen the next step a thousandfold.
inline constexpr double least_secant_curvature = 1e-3;
// Near a good fit the expected Hessian is the true one, and converges within about this many steps. A longer
// descent relies on its secants, and gains by making them conjugate.
inline constexpr int slow_descent = 12;

// The expected Hessian is renewed after this many steps, or once the point has moved this far. It varies as
// 1 / psi^2, so while any uniqueness is small it is renewed at every step.
inline constexpr int hessian_lifetime = 16;
inline constexpr double hessian_reach = 0.02;
inline constexpr double small_uniqueness = 0.05;

// Sigma - R has errors of some epsilon, and the scaled gradient multiplies them by up to the largest weight.
// This many epsilons allow for their growth in the products with R.
inline constexpr double gradient_rounding = 1024;
// Under ML, K_ii <= 1 / psi_i. This is twice the most that factanal's bound allows.
inline constexpr double large_weight = 400;

// From this many parameters on, the solver's buffers rival the data in size.
inline constexpr Index wide_size = 100'000;

/// A secant pair costs O(p m), beside the O(p^2 m) of a step, so larger problems can afford more. Those of a
/// wide problem would take more memory than its data, and it needs few.
constexpr int secant_count(Index n_parameters) {
  if (n_parameters > wide_size) return 2;
  return n_parameters > 1000 ? 10 : 4;
}

}  // namespace efakit::descent_limits
