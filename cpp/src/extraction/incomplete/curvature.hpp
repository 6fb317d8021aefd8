#pragma once

#include "extraction/incomplete/likelihood.hpp"

namespace efakit {

/// An approximate inverse of the expected Hessian, for L-BFGS to start from. It is that of complete rows
/// (descent/expected_hessian.hpp), with each variable regressed on the factors over its own rows.
class RowCurvature {
 public:
  /// Views the likelihood, whose last evaluation must be at the point of each renew().
  explicit RowCurvature(const RowLikelihood& likelihood) : likelihood_(likelihood) {}

  /// The costly part, O(p m^3), which changes slowly.
  void renew();
  /// The rest, O(p m^2). Uniquenesses that the gradient presses to their bounds are held there. Returns
  /// whether any is held that was not before.
  bool update(const RowModel& point, const RowModel& gradient, const VectorXd& bounds);

  /// The diagonal of Sigma_o^-1, on average over the rows that have each variable.
  [[nodiscard]] const ArrayXd& precisions() const { return precisions_; }

  /// Replaces a gradient with the step against which Newton's method would move.
  void solve(const RowModel& point, RowModel& step) const;
  /// Moves the loadings of `moved` along with a change of its uniquenesses.
  void follow(const RowModel& point, const VectorXd& change, RowModel& moved) const;

 private:
  [[nodiscard]] VectorXd reduced(const RowModel& point, const RowModel& gradient) const;

  const RowLikelihood& likelihood_;
  /// Side by side, the inverse of each variable's factor moments.
  MatrixXd inverses_;
  /// C^-1/2, where C is the covariance matrix of the factors' posterior means, with 1 for the constant.
  MatrixXd stretch_;
  /// U, and its rows times the variables' shares of the weight.
  MatrixXd dual_;
  MatrixXd shared_dual_;
  ArrayXd precisions_;
  /// For the uniquenesses, with 0 where one is held.
  ArrayXd inverse_curvature_;
};

}  // namespace efakit
