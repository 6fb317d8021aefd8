#include "extraction/large/descent.hpp"

#include <algorithm>
#include <cmath>

#include "extraction/descent/limits.hpp"

namespace efakit::large {
namespace {

// Up to this many scores, ten secant pairs fit a second-level cache of 2 MB.
constexpr Index small_size = 13'000;
// A descent has found its optimum when a step promises less than the first, or less than this share of its
// excess over the best.
constexpr double least_promise = 1e-6;
constexpr double share_of_excess = 3e-3;
// A renewal costs about three steps and forgets the secants, so each frame lasts twice as long as the last.
constexpr int first_lifetime = 4;
// Scores converge slowly along a Heywood case, as EM does. After so many steps the Minimizer does better.
constexpr int last_lifetime = 64;
// A gradient has errors of 1e-7 of the distance from the anchor, so that is moved now and then.
constexpr int steps_per_anchor = 24;
constexpr int most_anchors = 6;
// The errors of single precision end a line search long before the Minimizer's limit.
constexpr int max_shortenings = 8;
// The first anchor is some 1e-3 from the optimum, and the Minimizer is quicker to go past its errors.
constexpr double least_tolerance = 1e-9;

}  // namespace

Descent::Descent(Likelihood& likelihood, int max_iterations)
    : likelihood_(likelihood), max_iterations_(max_iterations) {
  const Index size = likelihood.root().n_rows() * likelihood.n_factors();
  arena_.lay_out([&] { secants_.take(arena_, size, size <= small_size ? 10 : 6); });
}

bool Descent::renew(Position& position) {
  return position.frame.renew(likelihood_, position.point, position.guards);
}

/// A line search along the direction, by the rules of descent/descent.hpp.
bool Descent::step(Position& position) {
  using namespace descent_limits;
  const double rounding = likelihood_.rounding();
  double length = 1;
  for (int n_trials = 0; n_trials <= max_shortenings; ++n_trials) {
    trial_ = position.point - (length * direction_);
    const double value = likelihood_.evaluate(trial_, trial_gradient_);
    const double before = -length * position.promise;
    const double after = -length * dot(block_of(direction_), block_of(trial_gradient_));
    double change = value - position.value;
    if (std::abs(change) <= rounding) change = (before + after) / 2;
    if (change <= sufficient_decrease * before) {
      auto& pair = secants_.advance();
      map(pair.step) = -length * map(block_of(direction_).flat());
      map(pair.change) = map(block_of(trial_gradient_).flat()) - map(block_of(gradient_).flat());
      pair.reciprocal = after - before > -least_secant_curvature * before ? 1 / (after - before) : 0;
      secants_.conjugate_newest(position.n_iterations >= slow_descent);
      position.point.swap(trial_);
      gradient_.swap(trial_gradient_);
      position.value = value;
      ++position.n_iterations;
      return true;
    }
    const double share = before / (2 * (before - change));
    length *= share > most_shrinkage ? std::min(share, least_shrinkage) : most_shrinkage;
  }
  return false;
}

bool Descent::run(Position& position, int n_steps, const std::function<bool()>& is_done) {
  for (int count = 0; count < n_steps; ++count) {
    direction_ = gradient_;
    secants_.apply(block_of(direction_).flat(), [&] { position.frame.precondition(direction_); });
    position.promise = dot(block_of(direction_), block_of(gradient_));
    if (is_done() || position.n_iterations >= max_iterations_ || !step(position)) return true;
  }
  return false;
}

bool Descent::approach(Position& position, double best,
                       const std::function<bool(const Position&)>& gives_up) {
  const auto is_done = [&] {
    return position.promise < std::max(least_promise, share_of_excess * (position.value - best));
  };
  for (int lifetime = first_lifetime;; lifetime *= 2) {
    if (gives_up(position)) return false;
    position.value = likelihood_.evaluate(position.point, gradient_);
    secants_.forget(true);
    if (run(position, lifetime, is_done) || lifetime >= last_lifetime) {
      // The true bounds can cost more than the descent.
      const bool needs_bounds = likelihood_.is_on_bound() && position.value - likelihood_.held_back() < best;
      if (!needs_bounds || !likelihood_.settle_bounds()) return true;
    }
    if (!renew(position)) return false;
  }
}

/// With d_k the gradient's column k over sqrt(g_k), the Minimizer's scaled gradient is z_i'd_k for a loading,
/// and for a uniqueness the sum of those, times l_ik / psi_i. A unit vector z_i takes a small share of d_k,
/// so the limit on d can be some times the tolerance. If it is too lax, the Minimizer takes a step.
void Descent::polish(Position& position, double tolerance) {
  const auto values = position.frame.values().head(position.point.cols()).array();
  secants_.forget(true);
  for (int count = 0; count < most_anchors; ++count) {
    position.value = likelihood_.anchor(position.point, gradient_);
    const double limit =
        std::max(tolerance, least_tolerance) * std::min(20 * likelihood_.uniquenesses().minCoeff(), 5.0);
    const auto is_done = [&] {
      return (gradient_.colwise().squaredNorm().transpose().array() / values).sum() < limit * limit;
    };
    if (run(position, steps_per_anchor, is_done)) return;
  }
}

}  // namespace efakit::large
