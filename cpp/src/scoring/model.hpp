#pragma once

#include <optional>

#include "correlation/inverse.hpp"
#include "efakit/scores.hpp"

namespace efakit {

/// The standardised variables' correlations, for predicting one thing from another: the observed R
/// where it serves, and otherwise the fitted A A' + Psi.
class ScoringModel {
 public:
  ScoringModel(const Sample& sample, MatrixXd loadings, const VectorXd& uniquenesses);
  explicit ScoringModel(const Fit& fit);
  explicit ScoringModel(const Pca& pca);

  [[nodiscard]] const Sample& sample() const { return sample_; }
  /// A, of uncorrelated factors.
  [[nodiscard]] const MatrixXd& loadings() const { return loadings_; }
  [[nodiscard]] const VectorXd& uniquenesses() const { return uniquenesses_; }
  /// Psi^-1 A
  [[nodiscard]] const MatrixXd& weighted_loadings() const { return weighted_; }
  /// Empty if R is singular, indefinite or smoothed. Inverts on first use, which is not thread-safe.
  [[nodiscard]] const std::optional<CorrelationInverse>& inverse() const;

  /// R block, (A A' + Psi) block, and (A A' + Psi)^-1 block.
  [[nodiscard]] MatrixXd times(const In& block) const;
  [[nodiscard]] MatrixXd times_fitted(const In& block) const;
  [[nodiscard]] MatrixXd solve_fitted(const In& block) const;

 private:
  const Sample& sample_;
  MatrixXd loadings_;
  VectorXd uniquenesses_;
  MatrixXd weighted_;
  mutable bool has_inverted_ = false;
  mutable std::optional<CorrelationInverse> inverse_;
};

/// Weights for the standardised variables.
[[nodiscard]] MatrixXd standardized_weights(const Fit& fit, const ScoringModel& model, ScoreMethod method);

}  // namespace efakit
