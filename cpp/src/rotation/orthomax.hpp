// The solvers of the orthomax family. They view the loadings; kappa is the method's gamma over p.
#pragma once

#include <memory>
#include <optional>

#include "rotation/solver.hpp"
#include "rotation/sweeps.hpp"

namespace efakit::rotation {

/// Sweeps, and quasi-Newton steps where those are slow.
class Orthomax final : public Solver {
 public:
  Orthomax(const MatrixXd& unrotated, double kappa);
  ~Orthomax() override;

  void minimize(Solution& solution, double tolerance) override;

 private:
  void descend(Solution& solution, double tolerance);

  const MatrixXd& unrotated_;
  double kappa_;
  /// Both are made when they are first needed.
  std::optional<Sweeps<double, double>> sweeps_;
  struct Steps;
  std::unique_ptr<Steps> steps_;
};

/// Sweeps in single precision.
class RoughOrthomax final : public Solver {
 public:
  RoughOrthomax(const MatrixXd& unrotated, double kappa) : sweeps_(unrotated, kappa) {}
  void minimize(Solution& solution, double tolerance) override;

 private:
  Sweeps<double, float> sweeps_;
};

/// Plain sweeps from T = I, until one raises sum(l^4) - kappa sum_j (sum_i l_ij^2)^2 by at most `least_gain`.
[[nodiscard]] Solution sweep_while_gaining(const MatrixXd& unrotated, double kappa, double least_gain);

}  // namespace efakit::rotation
