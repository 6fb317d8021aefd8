#pragma once

#include <utility>
#include <vector>

#include "efakit/fit.hpp"
#include "linalg/dense.hpp"
#include "rotation/traits.hpp"

namespace efakit {

/// An unrotated solution in the units of a fit.
struct Estimates {
  MatrixXd loadings;
  VectorXd uniquenesses;
  /// The standard deviations, where the rotation divides the loadings by them. Otherwise empty.
  Vector row_scale;
};

/// How a fit's rotation matrix follows a small change in its estimates. The rotation solves conditions
/// g(estimates, T) = 0, so by the implicit function theorem T takes the step X = -(dg/dX)^-1 dg.
class RotationResponse {
 public:
  /// Views `fit`. Throws InputError if the conditions do not pin the rotation down.
  RotationResponse(const Fit& fit, const Estimates& estimates);

  /// The rotation matrix of nearby estimates, to first order.
  [[nodiscard]] MatrixXd turn_for(const Estimates& estimates) const;

 private:
  [[nodiscard]] VectorXd conditions(const Estimates& estimates, MatrixXd turn) const;
  [[nodiscard]] MatrixXd stepped(const VectorXd& step) const;
  [[nodiscard]] MatrixXd jacobian(const Estimates& estimates) const;

  const FitOptions& options_;
  /// The sizes of the fit's loadings and criterion, which keep the conditions near 1 in any units.
  double unit_;
  double criterion_unit_;
  /// For promax, these describe its varimax stage.
  rotation::Oblique oblique_;
  MatrixXd turn_;
  /// The elements of X that are free.
  std::vector<std::pair<Index, Index>> planes_;
  VectorXd conditions_;
  MatrixXd inverse_jacobian_;
};

}  // namespace efakit
