#include "extraction/minimizer.hpp"

#include <algorithm>
#include <cmath>

#include "efakit/fit.hpp"
#include "kernels/strips.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// Of the limits in this file, only `gradient_rounding` bears on what counts as converged. The others are
// heuristics that shape the path, and so decide the time that it takes.

// The line search. Armijo's and Wolfe's constants are the usual ones for quasi-Newton steps (Nocedal and
// Wright 2006, section 3.1).
constexpr double sufficient_decrease = 1e-4;
constexpr double still_steep = 0.9;
// A rejected step shrinks to between these shares of itself (Dennis and Schnabel 1983, section 6.3).
constexpr double least_shrinkage = 0.5;
constexpr double most_shrinkage = 0.1;
// Forty halvings leave 1e-12 of a step, whose effect on the value is lost in rounding.
constexpr int max_trials = 40;
// A step that is still steep at its end is lengthened fourfold, five times at most.
constexpr double growth = 4;
constexpr double longest_length = 1000;
// Uniquenesses lie between 0 and 1, and the quadratic model is not to be trusted over much of that range.
constexpr double longest_uniqueness_step = 0.25;

// A secant pair divides by its curvature, which for an exact step is minus the first slope. With less than
// this share of that, it would lengthen the next step a thousandfold.
constexpr double least_secant_curvature = 1e-3;
// Near a good fit the expected Hessian is the true one, and converges within about this many steps. A longer
// descent relies on its secants, and gains by making them conjugate.
constexpr int slow_descent = 12;

// The expected Hessian is renewed after this many steps, or once the point has moved this far. It varies as
// 1 / psi^2, so while any uniqueness is small it is renewed at every step.
constexpr int hessian_lifetime = 16;
constexpr double hessian_reach = 0.02;
constexpr double small_uniqueness = 0.05;

// Sigma - R has errors of some epsilon, and the scaled gradient multiplies them by up to the largest weight.
// The factor 1024 allows for their growth in the products with R.
constexpr double gradient_rounding = 1024 * epsilon;
// Under ML, K_ii <= 1 / psi_i. This is twice the most that factanal's bound allows.
constexpr double large_weight = 400;
// Distinct optima differ in some uniqueness by far more than this, typically by one's being on its bound.
constexpr double basin_radius = 0.02;
// Where a bound is under factanal's, the radius shrinks along with it, but not under this share of the
// uniqueness.
constexpr double basin_bounds = basin_radius / uniqueness_bound;
constexpr double basin_share = 0.2;

// From this many parameters on, the solver's buffers rival the data in size.
constexpr Index wide_size = 100'000;

/// A secant pair costs O(p m), beside the O(p^2 m) of a step, so larger problems can afford more. Those of a
/// wide problem would take more memory than its data, and it needs few.
Index secant_count(Index n_parameters) {
  if (n_parameters > wide_size) return 2;
  return n_parameters > 1000 ? 10 : 4;
}

}  // namespace

bool is_near(const std::vector<KnownOptimum>& known_optima, const Bounds& bounds, const In& uniquenesses,
             double value) {
  return std::ranges::any_of(known_optima, [&](const KnownOptimum& known) {
    const auto psi = known.uniquenesses.array();
    const auto radius = (basin_share * psi).max(basin_bounds * bounds.values().array()).min(basin_radius);
    return value > known.value - same_value &&
           ((uniquenesses.col(0).array() - psi).abs() - radius).maxCoeff() < 0;
  });
}

void Minimizer::prepare(Parameters start) {
  point_ = std::move(start);
  const Index n_variables = point_.n_variables();
  const Index n_factors = point_.n_factors();
  const Index size = point_.values.size();
  require_memory(static_cast<double>(size * (8 + (2 * secant_count(size)))), "the solver");
  for (Parameters* each : {&trial_, &direction_, &here_.gradient, &there_.gradient}) {
    each->resize(n_variables, n_factors);
  }
  here_.gradient_rounding = there_.gradient_rounding = 0;
  metric_.resize(n_variables, n_factors);
  hessian_.resize(n_variables, n_factors);
  secants_.reset(size, secant_count(size));
}

double Minimizer::gradient_norm(const Criterion& criterion) {
  const In gradient = here_.gradient.values;
  const In psi = point_.uniquenesses();
  const In bounds = bounds_->values();
  const In weights = metric_.weights;
  const Index n_factors = point_.n_factors();
  StripTotals norm = StripTotals::Zero();
  for_each_strip(gradient.rows(), [&](auto rows) {
    // A uniqueness on its bound has no room to follow a positive slope; any other has room to spare.
    const auto room = (rows(psi) - rows(bounds)) * 1e300;
    auto largest = rows(gradient, n_factors).min(room).abs().eval();
    for (Index k = 0; k < n_factors; ++k) largest = largest.max(rows(gradient, k).abs());
    rows.of(norm) = rows.of(norm).max(largest / rows(weights));
  });
  if (metric_.weights.maxCoeff() <= large_weight) return norm.maxCoeff();
  // Weights this large can all come from one direction, as under GLS of a nearly singular matrix. Dividing
  // by them then hides the gradient in every other, and multiplying by K^-1 does not.
  cross(point_.loadings(), here_.gradient.loadings(), metric_.spare_square);
  criterion.unweight(point_, here_.gradient.loadings(), metric_.spare_square, metric_.spare);
  return std::max(norm.maxCoeff(), metric_.spare.cwiseAbs().maxCoeff());
}

/// trial = point - length * direction, with the uniquenesses kept in range and the loadings following
/// them. Returns whether the step was clipped.
bool Minimizer::place_trial(double length) {
  trial_.flat() = point_.flat() - length * direction_.flat();
  const auto psi = point_.uniquenesses().array();
  clipped_ =
      trial_.uniquenesses().array().min(psi + longest_uniqueness_step).max(psi - longest_uniqueness_step);
  bounds_->enforce(clipped_);
  if (clipped_ == trial_.uniquenesses()) return false;
  trial_.uniquenesses().swap(clipped_);
  clipped_ -= trial_.uniquenesses();
  hessian_.follow(point_, clipped_, metric_, trial_.loadings());
  return true;
}

Minimizer::Move Minimizer::evaluate_trial(const Criterion& criterion) {
  const auto step = trial_.flat() - point_.flat();
  const double before = step.dot(here_.gradient.flat());
  if (!(before < 0)) return {before, 0, infinity};
  criterion.evaluate(trial_, there_, metric_);
  const double after = step.dot(there_.gradient.flat());
  const double change = there_.value - here_.value;
  // Near the optimum, values differ by rounding alone, but the derivatives still tell the change.
  return {before, after, std::abs(change) <= here_.rounding ? (before + after) / 2 : change};
}

/// Moves to a lower point along the direction, if there is one (Nocedal and Wright 2006, chapter 3).
bool Minimizer::line_search(const Criterion& criterion, bool is_slow) {
  double length = 1;
  bool may_grow = true;
  for (int n_trials = 0; n_trials < max_trials; ++n_trials) {
    const bool clipped = place_trial(length);
    const Move move = evaluate_trial(criterion);
    if (!(move.change <= sufficient_decrease * move.slope_before)) {
      if (!(move.slope_before < 0) && !secants_.empty()) return false;
      // The minimum of the parabola through the two values and the first slope.
      const double share = move.slope_before / (2 * (move.slope_before - move.change));
      length *= share > most_shrinkage ? std::min(share, least_shrinkage) : most_shrinkage;
      may_grow = false;
    } else if (may_grow && !clipped && length < longest_length &&
               move.slope_after < still_steep * move.slope_before) {
      length *= growth;  // flat or downward curvature, as near a saddle
    } else {
      const double curvature = move.slope_after - move.slope_before;
      if (curvature > -least_secant_curvature * move.slope_before) {
        secants_.add(trial_.flat() - point_.flat(), there_.gradient.flat() - here_.gradient.flat(),
                     curvature);
        if (is_slow) secants_.conjugate_newest();
      }
      // Under the metric, a step's squared length is about the fall that its slope promises.
      distance_ += std::sqrt(-move.slope_before);
      std::swap(point_, trial_);
      std::swap(here_, there_);
      return true;
    }
  }
  return false;
}

/// The expected Hessian only preconditions, so it can wait while the point barely moves.
void Minimizer::update_hessian(int iteration) {
  if (iteration % hessian_lifetime != 0 && distance_ < hessian_reach &&
      point_.uniquenesses().minCoeff() > small_uniqueness)
    return;
  distance_ = 0;
  if (hessian_.update(point_, here_.gradient, *bounds_, metric_)) secants_.forget();
}

Optimum Minimizer::minimize(const Criterion& criterion, Bounds& bounds, Parameters start,
                            const Stopping& stopping, const std::vector<KnownOptimum>& known_optima) {
  bounds_ = &bounds;
  bounds.enforce(start.uniquenesses());
  prepare(std::move(start));
  // The steps of a small problem are too short to poll for cancellation at each.
  const bool is_long = point_.n_variables() > 64;
  criterion.evaluate(point_, here_, metric_);
  Optimum result;
  for (;; ++result.n_iterations) {
    if (is_long || result.n_iterations % 256 == 255) checkpoint();
    result.gradient_norm = gradient_norm(criterion);
    const double floor = std::max(gradient_rounding * metric_.weights.maxCoeff(), here_.gradient_rounding);
    const double tolerance = stopping.tolerance * bounds.refinement(point_.uniquenesses());
    result.converged = std::isfinite(here_.value) && result.gradient_norm <= std::max(tolerance, floor);
    if (result.converged || result.n_iterations >= stopping.max_iterations) break;
    if (is_near(known_optima, bounds, point_.uniquenesses(), here_.value)) break;

    update_hessian(result.n_iterations);
    const auto descend = [&] {
      direction_.flat() = here_.gradient.flat();
      secants_.apply(direction_.flat(), [&] { hessian_.solve(criterion, point_, metric_, direction_); });
      return line_search(criterion, result.n_iterations >= slow_descent);
    };
    if (descend()) continue;
    if (secants_.empty()) break;
    secants_.forget();
    if (!descend()) break;
  }
  result.value = here_.value;
  result.rounding = here_.rounding;
  result.point = std::move(point_);
  // A wide problem's buffers rival its data, so they make room for the steps that follow.
  if (result.point.values.size() > wide_size) *this = Minimizer();
  return result;
}

}  // namespace efakit
