#pragma once

#include "extraction/descent/secants.hpp"
#include "rotation/objective.hpp"
#include "rotation/solver.hpp"

namespace efakit::rotation {

/// Descends any criterion by preconditioned quasi-Newton steps relative to the current rotation, as
/// Ablin, Cardoso and Gramfort (2018) do for independent components. Each lane has a descent of its own.
template <class Real>
class Stepper {
  using Mask = MaskOf<Real>;

 public:
  /// Views the surface.
  explicit Stepper(Surface<Real>& surface);

  void begin(int index, const MatrixXd& start);
  /// Evaluates one trial in every running lane, which then moves there or shortens its step.
  void advance(double tolerance);
  [[nodiscard]] Mask is_running() const { return is_running_; }
  void read(int index, Solution& solution) const;

 private:
  /// Returns the lanes that moved.
  [[nodiscard]] Mask try_step();
  void arrive(Mask moves);
  void precondition(Mask where);
  [[nodiscard]] Mask is_stationary() const;
  void apply_preconditioner(Real scale, Block<Real> values, Block<Real> out) const;
  void propose_step(Mask where);
  void learn_from_step(Mask where);
  /// Forgets all, and keeps this many pairs from now on.
  void remember(int n_pairs);
  void forget(Mask where, Real scale);

  Real value_ = 0;
  Real curvature_ = 0;
  /// Scales the preconditioner to the curvature along the last step.
  Real scale_ = 1;
  Real slope_ = 0;
  /// Since the preconditioner was made.
  Real distance_ = 0;
  /// Where the trial is far enough to need another.
  Mask needs_preconditioner_{};
  Real n_iterations_ = 0;
  Real n_backtracks_ = 0;
  Mask is_new_{};
  Mask is_running_{};
  Mask has_converged_{};
  SecantRing<Real, is_single_problem<Real> ? 64 : 5> secants_;
  Arena<Real> secant_arena_;
  double tolerance_ = infinity;
  Surface<Real>& surface_;
  Arena<Real> arena_;
  Block<Real> transformation_;
  Block<Real> gradient_;
  Block<Real> step_;
  Block<Real> trial_;
  Block<Real> change_;
  PairBlocks<Real> inverse_hessian_;
  Block<Real> work_;
  Block<Real> other_work_;
};

/// One descent, to its end.
class Descent final : public Solver {
 public:
  /// Views the surface.
  explicit Descent(Surface<double>& surface) : stepper_(surface), is_costly_(surface.is_costly()) {}
  void minimize(Solution& solution, double tolerance) override;

 private:
  Stepper<double> stepper_;
  bool is_costly_;
};

}  // namespace efakit::rotation
