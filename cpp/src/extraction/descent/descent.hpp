#pragma once

#include <utility>

#include "extraction/descent/expected_hessian.hpp"
#include "extraction/descent/limits.hpp"
#include "extraction/descent/secants.hpp"

namespace efakit {

/// Minimises an objective over loadings and uniquenesses together, with uniquenesses above their bounds.
///
/// A step is Newton's under the expected Hessian, corrected by secants for the curvature that misfit adds,
/// and safeguarded by a line search. It costs one product of R with m columns and no eigenproblem.
/// docs/solver.md derives it.
///
/// Each lane makes one trial at a time, whether that begins a descent, takes a step or shortens one. So a
/// lane that has ended can begin again while the others go on. The caller's loop is: fill trial() and
/// begin(); then judge(), end() the lanes that are done, and propose().
template <class Real>
class Descent {
  using Mask = MaskOf<Real>;

 public:
  /// Leaves every lane idle.
  void prepare(Index n_variables, Index n_factors, int n_secants) {
    arena_.lay_out([&] {
      for (Block<Real>* each : {&point_, &trial_, &gradient_, &other_, &direction_})
        *each = arena_.take(n_variables, n_factors + 1);
      fall_ = arena_.take(n_variables);
      metric_.take(arena_, n_variables, n_factors);
      hessian_.take(arena_, n_variables, n_factors);
      secants_.take(arena_, point_.size(), n_secants);
    });
    hessian_.clear();
    is_running_ = is_new_ = Mask{};
    if constexpr (!is_single_problem<Real>) {
      for (const Block<Real> each : {point_, trial_, gradient_, direction_}) each.fill(0);
      for (const Block<Real> each : {point_, trial_}) uniquenesses_of(each).fill(1);
    }
  }

  /// Begins at trial(), which must lie within the bounds.
  void begin(Mask where) {
    using namespace lanewise;
    is_running_ = is_running_ || where;
    is_new_ = is_new_ || where;
    for (Real* each : {&n_iterations_, &renewal_}) *each = select(where, 0, *each);
    promise_ = select(where, infinity, promise_);
    secants_.forget(where);
  }

  /// Evaluates the trial, and moves there if it is low enough (Nocedal and Wright 2006, chapter 3). Returns
  /// the lanes that can get no lower.
  Mask judge(Objective<Real>& objective) {
    using namespace lanewise;
    using namespace descent_limits;
    const Evaluation<Real> there = objective.evaluate(trial_, other_, metric_);
    const Mask is_stepping = is_running_ && !is_new_;
    Mask is_stuck{};
    has_moved_ = needs_direction_ = is_new_;
    if (any(is_stepping)) {
      auto& pair = secants_.advance();
      const auto [before, after] = measure(pair);
      // Near the optimum, values differ by rounding alone, but the derivatives still tell the change.
      Real change = there.value - here_.value;
      change = select(abs(change) <= here_.rounding, 0.5 * (before + after), change);
      const Mask is_downhill = before < 0;
      const Mask is_lower = is_stepping && is_downhill && change <= sufficient_decrease * before;
      // Flat or downward curvature, as near a saddle.
      const Mask grows = is_lower && may_grow_ && length_ < longest_length && after < still_steep * before;
      const Mask steps = is_lower && !grows;
      // The minimum of the parabola through the two values and the first slope.
      const Real share = before / (2 * (before - change));
      length_ *=
          select(grows, growth,
                 select(is_downhill && share > most_shrinkage, min(share, least_shrinkage), most_shrinkage));
      may_grow_ = grows;
      n_trials_ += 1;
      // A direction that fails is tried once more, without the secants.
      const Mask fails =
          is_stepping && !steps && (n_trials_ >= max_trials || (!is_downhill && used_secants_));
      is_stuck = fails && !used_secants_;
      secants_.forget(fails);

      const Real curvature = after - before;
      pair.reciprocal = select(steps && curvature > -least_secant_curvature * before, 1 / curvature, 0);
      secants_.conjugate_newest(n_iterations_ >= slow_descent);
      // Under the metric, a step's squared length is about the fall that its slope promises.
      distance_ += sqrt(select(steps, -before, 0));
      promise_ = select(steps, -before, promise_);
      n_iterations_ += select(steps, 1, 0);
      has_moved_ = has_moved_ || steps;
      needs_direction_ = has_moved_ || fails;
    }
    if (any(has_moved_)) move(there);
    return is_stuck;
  }

  /// Finds gradient_norm() for the lanes that have just moved, and returns those where it is within
  /// `tolerance`, or within its own rounding error.
  EIGEN_DONT_INLINE Mask converges(Objective<Real>& objective, const Block<Real> bounds, Real tolerance) {
    using namespace lanewise;
    using namespace descent_limits;
    if (!any(has_moved_)) return has_moved_;
    const Block<Real> gradient = gradient_;
    const Block<Real> psi = uniquenesses_of(point_);
    const Block<Real> weights = metric_.weights;
    const Index n_factors = gradient.cols - 1;
    Totals<Real> scaled;
    Totals<Real> heaviest;
    for_each_row<Real>(gradient.rows, [&](auto row) {
      // A uniqueness on its bound has no room to follow a positive slope.
      auto largest = row(gradient, n_factors);
      largest = select(row(psi) <= row(bounds) && largest > 0, 0, abs(largest));
      for (Index k = 0; k < n_factors; ++k) largest = max(largest, abs(row(gradient, k)));
      row.of(scaled) = max(row.of(scaled), largest / row(weights));
      row.of(heaviest) = max(row.of(heaviest), row(weights));
    });
    Real norm = scaled.maximum();
    // Weights this large can all come from one direction, as under GLS of a nearly singular matrix. Dividing
    // by them then hides the gradient in every other, and multiplying by K^-1 does not.
    if (const Mask is_heavy = has_moved_ && heaviest.maximum() > large_weight; any(is_heavy)) {
      cross(loadings_of(point_), loadings_of(gradient), metric_.spare_square);
      objective.unweight(point_, loadings_of(gradient), metric_.spare_square, metric_.spare);
      const Block<Real> unweighted = metric_.spare.flat();
      for_each_row<Real>(unweighted.rows,
                         [&](auto row) { row.of(scaled) = max(row.of(scaled), abs(row(unweighted))); });
      norm = select(is_heavy, scaled.maximum(), norm);
    }
    gradient_norm_ = select(has_moved_, norm, gradient_norm_);
    const Real floor =
        max(gradient_rounding * epsilon_of<Real> * heaviest.maximum(), here_.gradient_rounding);
    return has_moved_ && abs(here_.value) < infinity && norm <= max(tolerance, floor);
  }

  void end(Mask where) { is_running_ = is_running_ && !where; }

  /// Places the next trial. `raise(uniquenesses)` must raise them to the bounds.
  template <class Raise>
  void propose(Objective<Real>& objective, Block<Real> bounds, const Raise& raise) {
    using namespace lanewise;
    if (any(is_running_)) {
      update_hessian(bounds);
      if (const Mask turns = is_running_ && needs_direction_; any(turns)) {
        other_.copy(gradient_);
        secants_.apply(other_.flat(), [&] { hessian_.solve(objective, point_, metric_, other_); });
        std::swap(direction_, other_);
        copy_where(is_running_ && !turns, other_, direction_);
        length_ = select(turns, 1, length_);
        n_trials_ = select(turns, 0, n_trials_);
        may_grow_ = may_grow_ || turns;
        used_secants_ = (turns && secants_.remembers()) || (!turns && used_secants_);
      }
      // An idle lane stays where it is.
      length_ = select(is_running_, length_, 0);
      place_trial(raise);
    }
    is_new_ = Mask{};
  }

  [[nodiscard]] Block<Real> trial() const { return trial_; }
  /// Those below hold for a lane from its first judge() to the one that it ends after.
  [[nodiscard]] Block<Real> point() const { return point_; }
  [[nodiscard]] const Evaluation<Real>& here() const { return here_; }
  /// The largest element of the projected gradient, each over its variable's weight K_ii.
  [[nodiscard]] Real gradient_norm() const { return gradient_norm_; }
  [[nodiscard]] Real n_iterations() const { return n_iterations_; }
  /// The fall that the slope of the last step promised: twice what was left to gain, near a minimum.
  [[nodiscard]] Real promise() const { return promise_; }
  [[nodiscard]] Mask is_running() const { return is_running_; }

 private:
  /// Writes the trial's step and change of gradient, and returns the slopes along the step at its two ends.
  /// Inlined in a long function, its sums would be kept in memory.
  EIGEN_DONT_INLINE std::pair<Real, Real> measure(const typename SecantRing<Real>::Pair& pair) {
    using namespace lanewise;
    const Block<Real> from = point_.flat();
    const Block<Real> to = trial_.flat();
    const Block<Real> first = gradient_.flat();
    const Block<Real> second = other_.flat();
    const Block<Real> steps = pair.step;
    const Block<Real> changes = pair.change;
    Totals<Real> before;
    Totals<Real> after;
    for_each_row<Real>(from.rows, [&](auto row) {
      const auto step = row(to) - row(from);
      const auto at_first = row(first);
      const auto at_second = row(second);
      row.of(before) += step * at_first;
      row.of(after) += step * at_second;
      row.set(steps, 0, step);
      row.set(changes, 0, at_second - at_first);
    });
    if (const Mask is_finite = abs(before.total()) + abs(after.total()) < infinity; !all(is_finite)) {
      for (const Block<Real> each : {steps, changes}) {
        for (Index i = 0; i < each.rows; ++i) each(i) = select(is_finite, each(i), 0);
      }
    }
    return {before.total(), after.total()};
  }

  void move(const Evaluation<Real>& there) {
    using namespace lanewise;
    std::swap(point_, trial_);
    std::swap(gradient_, other_);
    const Mask stays = is_running_ && !has_moved_;
    copy_where(stays, trial_, point_);
    copy_where(stays, other_, gradient_);
    here_ = {select(stays, here_.value, there.value), select(stays, here_.rounding, there.rounding),
             select(stays, here_.gradient_rounding, there.gradient_rounding)};
  }

  /// The expected Hessian only preconditions, so it can wait while the point barely moves.
  void update_hessian(Block<Real> bounds) {
    using namespace lanewise;
    using namespace descent_limits;
    const Block<Real> psi = uniquenesses_of(point_);
    Totals<Real> n_small;
    for_each_row<Real>(psi.rows,
                       [&](auto row) { row.of(n_small) += select(row(psi) > small_uniqueness, 0, 1); });
    const Mask is_due = has_moved_ && n_iterations_ >= renewal_;
    const Mask renews =
        is_running_ && has_moved_ && (is_due || distance_ >= hessian_reach || n_small.total() > 0);
    if (!any(renews)) return;
    renewal_ += select(is_due, hessian_lifetime, 0);
    distance_ = select(renews, 0, distance_);
    secants_.forget(hessian_.update(renews, is_running_ && !renews, point_, gradient_, bounds, metric_));
  }

  /// trial = point - length * direction, with the uniquenesses kept in range and the loadings following them.
  template <class Raise>
  EIGEN_DONT_INLINE void place_trial(const Raise& raise) {
    using namespace lanewise;
    using descent_limits::longest_uniqueness_step;
    const Block<Real> from = point_.flat();
    const Block<Real> direction = direction_.flat();
    const Block<Real> to = trial_.flat();
    const Real length = -length_;
    for_each_row<Real>(from.rows,
                       [&](auto row) { row.set(to, 0, mul_add(length, row(direction), row(from))); });
    const Block<Real> old = uniquenesses_of(point_);
    const Block<Real> psi = uniquenesses_of(trial_);
    const Block<Real> fall = fall_;
    for_each_row<Real>(psi.rows, [&](auto row) {
      row.set(fall, 0, row(psi));
      row.set(psi, 0,
              max(min(row(psi), row(old) + longest_uniqueness_step), row(old) - longest_uniqueness_step));
    });
    raise(psi);
    Totals<Real> clipped;
    for_each_row<Real>(psi.rows, [&](auto row) {
      row.set(fall, 0, row(fall) - row(psi));
      row.of(clipped) += abs(row(fall));
    });
    const Mask is_clipped = is_running_ && clipped.total() > 0;
    may_grow_ = may_grow_ && !is_clipped;
    if (any(is_clipped)) hessian_.follow(point_, fall, metric_, loadings_of(trial_));
  }

  Arena<Real> arena_;
  Block<Real> point_;
  Block<Real> trial_;
  Block<Real> gradient_;
  /// The trial's gradient, and then room for the next direction.
  Block<Real> other_;
  Block<Real> direction_;
  Block<Real> fall_;
  Metric<Real> metric_;
  ExpectedHessian<Real> hessian_;
  SecantRing<Real> secants_;
  Evaluation<Real> here_;
  Real gradient_norm_ = 0;
  Real promise_ = 0;
  Real length_ = 0;
  Real n_trials_ = 0;
  Real n_iterations_ = 0;
  /// The iteration at which the Hessian is due, and how far the point has moved since it was renewed.
  Real renewal_ = 0;
  Real distance_ = 0;
  Mask is_running_{};
  Mask is_new_{};
  Mask has_moved_{};
  Mask needs_direction_{};
  Mask may_grow_{};
  Mask used_secants_{};
};

// In minimizer.cpp and scouts.cpp.
extern template class Descent<double>;
extern template class Descent<Lanes<double>>;

}  // namespace efakit
