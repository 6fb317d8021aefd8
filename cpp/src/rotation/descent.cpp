#include "rotation/descent.hpp"

#include <type_traits>
#include <utility>

#include "extraction/descent/limits.hpp"
#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace efakit::rotation {
namespace {

constexpr int most_iterations = 5000;
// A descent this slow is on a plateau. There single precision is of little use, and one lane holds up the
// others.
constexpr int most_rough_iterations = 1500;
constexpr int most_iterations_in_lanes = 300;
// How many secant pairs are kept. A descent of `long_descent` steps is badly conditioned, as when the factors
// differ greatly in size, and keeps as many as the ring holds. Lanes always do.
constexpr int memory = 8;
constexpr Index long_descent(Index n_factors) { return 150 + (4 * n_factors); }
// Each at least halves the step, and 2^-25 of one is about the root of epsilon, which moves no value.
constexpr int most_backtracks = 25;
// In radians. A criterion repeats itself every quarter turn, so a quadratic model holds for less than pi / 4.
constexpr double longest_step = 0.5;
// The smallest curvature whose square is still far from underflow.
template <class Real>
constexpr double tiny_curvature = std::is_same_v<ScalarOf<Real>, double> ? 1e-140 : 1e-15;
// Planes flatter than this share of the steepest are treated as that flat, which keeps the
// convergence test above the rounding error of the gradient.
constexpr double least_curvature = 1e-5;
// The correlation within a 2 x 2 block of the preconditioner. Under 1, it keeps the block positive definite.
constexpr double strongest_coupling = 0.8;
// The preconditioner costs half an evaluation, and stops changing once the steps are this short.
constexpr double settled_step = 0.01;
// From a random start, renewing it less often saves time. At 0.5, real tables began to miss their best
// optimum.
constexpr double settled_rough_step = 0.2;

template <class Real>
Real clamp(Real value, Real low, Real high) {
  using namespace lanewise;
  return min(max(value, low), high);
}

template <class Real>
Real largest_magnitude(const Block<Real> block) {
  using namespace lanewise;
  Totals<Real> most;
  for_each_row<Real>(block.size(),
                     [=, &most](auto row) { row.of(most) = max(row.of(most), abs(row(block))); });
  return most.maximum();
}

template <class Real>
void scale_by(Real factor, const Block<Real> block) {
  for_each_row<Real>(block.size(), [=](auto row) { row.set(block, 0, factor * row(block)); });
}

/// Moves `from` to `to` in the lanes of the mask, and leaves garbage in `from`.
template <class Real>
void keep_where(MaskOf<Real> mask, Block<Real>& from, Block<Real>& to) {
  using namespace lanewise;
  if (all(mask)) return std::swap(from, to);
  copy_where(mask, from, to);
}

}  // namespace

using namespace lanewise;

template <class Real>
Stepper<Real>::Stepper(Surface<Real>& surface) : surface_(surface) {
  const Index m = surface.n_factors();
  arena_.lay_out([&] {
    for (Block<Real>* each : {&transformation_, &gradient_, &step_, &trial_, &change_, &inverse_hessian_.own,
                              &inverse_hessian_.mirrored, &work_, &other_work_}) {
      *each = arena_.take(m, m);
      if (each->data != nullptr) each->fill(0);
    }
  });
  if constexpr (!is_single_problem<Real>) remember(secants_.most_pairs);
  // Idle lanes hold an admissible matrix.
  set_identity(transformation_);
}

template <class Real>
void Stepper<Real>::begin(int index, const MatrixXd& start) {
  for (Index i = 0; i < start.size(); ++i) set_lane(transformation_.data[i], index, start.data()[i]);
  Real marks = 0;
  set_lane(marks, index, 1);
  const Mask here = marks > 0;
  is_new_ = is_new_ || here;
  is_running_ = is_running_ || here;
  has_converged_ = has_converged_ && !here;
  set_lane(n_iterations_, index, 0);
  if constexpr (is_single_problem<Real>) remember(memory);
  forget(here, 1);
}

template <class Real>
void Stepper<Real>::read(int index, Solution& solution) const {
  read_lane(transformation_, index, solution.transformation);
  solution.value = lane(value_, index);
  solution.curvature = lane(curvature_, index);
  solution.reached = lane(has_converged_, index) ? tolerance_ : infinity;
  solution.is_rough = surface_.is_rough();
}

template <class Real>
void Stepper<Real>::advance(double tolerance) {
  tolerance_ = tolerance;
  const Mask moves = try_step();
  if (!is_single_problem<Real> || any(moves)) arrive(moves);
  is_new_ = Mask{};
  int most = most_iterations_in_lanes;
  if constexpr (is_single_problem<Real>) most = surface_.is_rough() ? most_rough_iterations : most_iterations;
  is_running_ = is_running_ && n_iterations_ < most;
  // A direction that fails is tried once more, without the secants.
  const Mask fails = is_running_ && !moves && !(n_backtracks_ < most_backtracks && slope_ < 0);
  if (any(fails)) {
    is_running_ = is_running_ && (!fails || secants_.remembers());
    forget(fails, 1);
  }
  if (const Mask turns = is_running_ && (moves || fails); any(turns)) propose_step(turns);
}

// Backtracks to Armijo's condition, less the rounding error of the value: the last steps gain less
// than that, and are guided by the gradient alone.
template <class Real>
auto Stepper<Real>::try_step() -> Mask {
  const Mask is_stepping = is_running_ && !is_new_;
  if (!all(is_stepping)) {
    for (Index i = 0; i < step_.size(); ++i) step_.data[i] = select(is_stepping, step_.data[i], 0);
  }
  trial_.copy(transformation_);
  if (any(is_stepping)) multiply(transformation_, step_, trial_, Into::add);
  const Real distance = distance_ + largest_magnitude(step_);
  const double settled = surface_.is_rough() ? settled_rough_step : settled_step;
  needs_preconditioner_ = is_new_ || (is_stepping && distance > settled);
  const Real value = surface_.move_to(trial_, any(needs_preconditioner_));
  const Real rise = value - value_;
  const Real rounding =
      surface_.precision() * dot(transformation_, transformation_) * (abs(value_) + curvature_);
  const Mask falls =
      is_stepping && slope_ < 0 && rise <= (descent_limits::sufficient_decrease * slope_) + rounding;
  const Mask moves = falls || (is_new_ && abs(value) < infinity);
  value_ = select(moves || is_new_, value, value_);
  distance_ = select(moves, distance, distance_);
  is_running_ = moves || is_stepping;
  keep_where(moves, trial_, transformation_);
  if (const Mask backtracks = is_stepping && !falls; any(backtracks)) {
    // The minimum of the parabola through both values and the slope, kept within the usual safeguards
    // (Dennis and Schnabel 1983, section 6.3).
    const Real least = select(abs(rise) < infinity, slope_ / (2 * (slope_ - rise)), 0);
    const Real shrink = select(backtracks, clamp<Real>(least, 0.1, 0.5), 1);
    scale_by(shrink, step_);
    slope_ *= shrink;
    n_backtracks_ += 1;
  }
  return moves;
}

template <class Real>
void Stepper<Real>::arrive(Mask moves) {
  surface_.gradient(work_);
  for_each_row<Real>(work_.size(), [change = change_, now = work_, before = gradient_](auto row) {
    row.set(change, 0, row(now) - row(before));
  });
  keep_where(moves, work_, gradient_);
  n_iterations_ += select(moves, 1, 0);
  if (const Mask renews = moves && needs_preconditioner_; any(renews)) precondition(renews);
  const Mask arrives = moves && is_stationary();
  has_converged_ = has_converged_ || arrives;
  is_running_ = is_running_ && !arrives;
  if (any(is_running_)) learn_from_step(moves && !is_new_);
}

template <class Real>
void Stepper<Real>::precondition(Mask where) {
  const Block<Real> own = work_;
  const Block<Real> mirrored = other_work_;
  surface_.curvature({own, mirrored});
  Totals<Real> total;
  for_each_row<Real>(own.size(), [=, &total](auto row) { row.of(total) += row(own); });
  curvature_ = select(where, total.total() / static_cast<double>(own.size()), curvature_);
  distance_ = select(where, 0, distance_);
  const Real floor = max(least_curvature * largest_magnitude(own), Real(tiny_curvature<Real>));
  for (Index k = 0; k < own.cols; ++k) {
    for (Index j = 0; j <= k; ++j) {
      const Real upper = max(own(j, k), floor);
      const Real lower = max(own(k, j), floor);
      const Real most = strongest_coupling * sqrt(upper * lower);
      const Real coupling = clamp(mirrored(j, k), -most, most);
      const Real reciprocal = 1 / ((upper * lower) - (coupling * coupling));
      own(j, k) = lower * reciprocal;
      own(k, j) = upper * reciprocal;
      mirrored(j, k) = mirrored(k, j) = -coupling * reciprocal;
    }
  }
  keep_where(where, work_, inverse_hessian_.own);
  keep_where(where, other_work_, inverse_hessian_.mirrored);
}

template <class Real>
void Stepper<Real>::apply_preconditioner(Real scale, const Block<Real> values, const Block<Real> out) const {
  for (Index k = 0; k < values.cols; ++k) {
    for (Index j = 0; j < values.rows; ++j) trial_(j, k) = values(k, j);
  }
  for_each_row<Real>(values.size(), [=, blocks = inverse_hessian_, transposed = trial_](auto row) {
    row.set(out, 0, scale * mul_add(row(blocks.own), row(values), row(blocks.mirrored) * row(transposed)));
  });
}

template <class Real>
auto Stepper<Real>::is_stationary() const -> Mask {
  Totals<Real> excesses;
  for_each_row<Real>(step_.size(), [&, gradient = gradient_, own = inverse_hessian_.own](auto row) {
    row.of(excesses) += select(abs(row(gradient) * row(own)) <= tolerance_, 0, 1);
  });
  return excesses.total() <= 0;
}

template <class Real>
void Stepper<Real>::propose_step(Mask where) {
  work_.copy(gradient_);
  secants_.apply(work_.flat(), [&] { apply_preconditioner(scale_, work_, work_); });
  scale_by(-longest_step / max(largest_magnitude(work_), Real(longest_step)), work_);
  slope_ = select(where, dot(work_, gradient_), slope_);
  n_backtracks_ = select(where, 0, n_backtracks_);
  keep_where(where, work_, step_);
}

template <class Real>
void Stepper<Real>::learn_from_step(Mask where) {
  const Real curvature = dot(step_, change_);
  const Mask learns = where && curvature > 0;
  secants_.add(step_, change_, select(learns, curvature, 0));
  if constexpr (is_single_problem<Real>) {
    if (n_iterations_ == static_cast<double>(long_descent(step_.cols))) remember(secants_.most_pairs);
  }
  if (any(learns)) {
    apply_preconditioner(1, change_, work_);
    scale_ = select(learns, curvature / dot(change_, work_), scale_);
  }
  // Where the criterion curves downward, as beside a saddle, longer steps get away.
  forget(where && !learns, clamp<Real>(3 * scale_, 1, 1e6));
}

template <class Real>
void Stepper<Real>::remember(int n_pairs) {
  secant_arena_.lay_out([&] { secants_.take(secant_arena_, step_.size(), n_pairs); });
}

template <class Real>
void Stepper<Real>::forget(Mask where, Real scale) {
  if (!any(where)) return;
  secants_.forget(where);
  scale_ = select(where, scale, scale_);
}

template class Stepper<double>;
template class Stepper<Scout>;
template class Stepper<Item>;

void Descent::minimize(Solution& solution, double tolerance) {
  stepper_.begin(0, solution.transformation);
  for (int count = 1; stepper_.is_running(); ++count) {
    if (is_costly_ || count % 64 == 0) checkpoint();
    stepper_.advance(tolerance);
  }
  stepper_.read(0, solution);
}

}  // namespace efakit::rotation
