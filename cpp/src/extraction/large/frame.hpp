#pragma once

#include "extraction/large/likelihood.hpp"

namespace efakit::large {

/// Approximate eigenpairs (g, u) of G = Z Psi^-1 Z': the m that the scores hold, and guards after them.
///
/// For a fixed Psi the best scores are A = U sqrt(g - 1). Turning factor k toward eigenvector j then has the
/// curvature 2 (g_k - g_j) / g_k, which is tiny where the eigenvalues fall slowly. The guards are the
/// directions in which it is least, so they precondition a descent.
class Frame {
 public:
  /// The pairs to keep for so many factors.
  [[nodiscard]] static Index size_for(Index n_factors);

  /// Takes the Ritz pairs in the span of the point and the guards, and gives both a step of the power method.
  /// False if that span has lost its rank.
  [[nodiscard]] bool renew(Likelihood& likelihood, MatrixXd& point, MatrixXd& guards);

  /// Replaces a gradient with Newton's step for a fixed Psi.
  void precondition(Out gradient) const;

  /// Descending.
  [[nodiscard]] const VectorXd& values() const { return values_; }
  /// The last factor's value.
  [[nodiscard]] double weakest() const { return values_[outside_.size() - 1]; }
  /// The first guard's value plus so many times its residual: a generous estimate of the next eigenvalue.
  [[nodiscard]] double next(double margin) const { return values_[outside_.size()] + (margin * residual_); }
  [[nodiscard]] const MatrixXd& vectors() const { return vectors_; }

 private:
  void invert_curvatures(Index n_factors);

  VectorXd values_;
  MatrixXd vectors_;
  double residual_ = infinity;
  /// For each factor, the inverse curvature outside the frame.
  VectorXd outside_;
  /// What the gradient's coordinates (j, k) and (k, j) add to the step's coordinate (j, k).
  MatrixXd direct_;
  MatrixXd mirrored_;
};

/// Where a descent stands.
struct Position {
  /// The scores A.
  MatrixXd point;
  MatrixXd guards;
  Frame frame;
  double value = infinity;
  int n_iterations = 0;
  /// The fall that the slope of the next step promises: twice what is left to gain, near a minimum.
  double promise = infinity;
};

}  // namespace efakit::large
