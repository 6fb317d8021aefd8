#pragma once

#include "scoring/model.hpp"

namespace efakit {

/// Fills the gaps in a standardised row so that the usual weights give the score that its own answers
/// support. Safe to share between threads.
class Completion {
 public:
  Completion() = default;
  /// `unbiased` is for Bartlett's scores, which do not shrink toward the mean.
  Completion(const ScoringModel& model, bool unbiased);

  /// Leaves a row that has no values as it is.
  void complete(VectorXd& row) const;

 private:
  void predict_from_correlations(VectorXd& row, const std::vector<Index>& gaps) const;
  void predict_from_factors(VectorXd& row, const std::vector<Index>& gaps) const;

  bool unbiased_ = false;
  /// R^-1 if it is used.
  MatrixXd precision_;
  /// If not, A, Psi^-1 A and A'Psi^-1 A.
  MatrixXd loadings_;
  MatrixXd weighted_;
  MatrixXd information_;
};

}  // namespace efakit
