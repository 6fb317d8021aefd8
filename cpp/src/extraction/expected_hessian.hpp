#pragma once

#include "extraction/bounds.hpp"
#include "extraction/criterion.hpp"

namespace efakit {

/// Newton's equations under the expected Hessian, tr(K dSigma K dSigma), solved in O(p m^2).
///
/// With C = L'K L and U = K L C^-1, eliminating the loadings leaves (Q o Q) dpsi = g_psi + J'g_L, where
/// Q = K - U C U' and J dpsi = -(I - L U'/2) dPsi U is how the loadings follow the uniquenesses
/// (Jennrich and Robinson 1969). Then dL = (I - L U'/2) K^-1 g_L C^-1 / 2 + J dpsi.
class ExpectedHessian {
 public:
  void resize(Index n_variables, Index n_factors);

  /// Moves to `point`, whose evaluation left `metric`. Uniquenesses that are on their bound, with the
  /// gradient pressing them to it, are held. Returns whether any is held that was not before.
  bool update(const Parameters& point, const Parameters& gradient, const Bounds& bounds, Metric& metric);

  /// Replaces a gradient with the solution of the equations.
  void solve(const Criterion& criterion, const Parameters& point, Metric& metric, Parameters& vector);

  /// Moves the loadings along with uniquenesses that fall by `fall`: loadings -= J fall.
  void follow(const Parameters& point, const VectorXd& fall, Metric& metric, Out loadings);

 private:
  void invert_inner(const Metric& metric);
  void reduce(const Parameters& point, const Parameters& gradient, Metric& metric);
  void project(const Parameters& point, const In& block, Out loadings);

  /// C^-1, and U, whose columns are dual to the loadings: U'L = I.
  MatrixXd inner_inverse_;
  MatrixXd dual_;
  MatrixXd square_;
  VectorXd reduced_;
  /// 1 / diag(Q o Q), or 0 for a uniqueness that is held.
  VectorXd inverse_curvature_;
};

}  // namespace efakit
