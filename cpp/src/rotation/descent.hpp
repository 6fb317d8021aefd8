#pragma once

#include "linalg/secants.hpp"
#include "rotation/objective.hpp"
#include "rotation/solver.hpp"

namespace efakit::rotation {

/// Minimises any criterion by preconditioned quasi-Newton steps relative to the current rotation, as
/// Ablin, Cardoso and Gramfort (2018) do for independent components. Iterations allocate nothing.
class Descent final : public Solver {
 public:
  explicit Descent(Objective objective);
  void minimize(Solution& solution, double tolerance) override;

 private:
  void precondition(Solution& solution);
  [[nodiscard]] bool is_stationary(double tolerance) const;
  void apply_preconditioner(const MatrixXd& values, MatrixXd& out) const;
  void propose_step();
  void learn_from_step();
  void forget(double scale);
  [[nodiscard]] bool search_line(Solution& solution);

  Objective objective_;
  Secants secants_;
  /// Scales the preconditioner to the curvature along the last step.
  double scale_ = 1;
  MatrixXd gradient_;
  MatrixXd change_;
  PairBlocks inverse_hessian_;
  MatrixXd step_;
  MatrixXd trial_;
};

}  // namespace efakit::rotation
