#pragma once

#include "extraction/incomplete/observed.hpp"

namespace efakit {

/// Loadings, means and uniquenesses side by side, p x (m + 2), in the units of ObservedValues.
struct RowModel {
  MatrixXd values;

  [[nodiscard]] Index n_factors() const { return values.cols() - 2; }
  auto loadings() { return values.leftCols(n_factors()); }
  [[nodiscard]] auto loadings() const { return values.leftCols(n_factors()); }
  auto means() { return values.col(n_factors()); }
  [[nodiscard]] auto means() const { return values.col(n_factors()); }
  /// The loadings and the means: each variable's regression on the factors and a constant.
  auto slopes() { return values.leftCols(n_factors() + 1); }
  [[nodiscard]] auto slopes() const { return values.leftCols(n_factors() + 1); }
  auto uniquenesses() { return values.col(n_factors() + 1); }
  [[nodiscard]] auto uniquenesses() const { return values.col(n_factors() + 1); }
};

/// The mean over the rows of ln|Sigma_o| + (z_o - mu_o)' Sigma_o^-1 (z_o - mu_o) - |o|, where o is the
/// variables that a row has.
class RowLikelihood {
 public:
  /// Views `observed`.
  RowLikelihood(const ObservedValues& observed, Index n_factors);

  [[nodiscard]] const ObservedValues& observed() const { return observed_; }
  /// The rough cost of an evaluation.
  [[nodiscard]] double flops() const;

  /// Returns the value, and writes the gradient.
  double evaluate(const RowModel& point, RowModel& gradient);

  // Those below are of the last evaluation.

  /// u E([f; 1]) for each row.
  [[nodiscard]] const MatrixXd& scores() const { return scores_; }
  /// Writes the sum of E([f; 1] [f; 1]') over the rows that have the variable. `packed` is workspace.
  void factor_moments(Index variable, VectorXd& packed, MatrixXd& moments) const;
  /// The mean over the rows of the factors' posterior covariance matrix.
  [[nodiscard]] MatrixXd posterior_covariance() const;

 private:
  void weigh_variables(const RowModel& point);
  void infer_factors(Index first_pattern, Index n_patterns, bool refines);

  const ObservedValues& observed_;
  Index n_factors_;
  /// Lower triangles of order m + 1, one in each column, and their sums. For a variable with the slopes b it
  /// is b b' / psi, and for a pattern the sum of E([f; 1] [f; 1]').
  MatrixXd variable_terms_;
  VectorXd variable_total_;
  MatrixXd pattern_terms_;
  VectorXd pattern_total_;
  VectorXd log_determinants_;
  /// The slopes over the uniquenesses.
  MatrixXd weighted_;
  MatrixXd scores_;
};

}  // namespace efakit
