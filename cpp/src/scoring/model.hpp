#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "correlation/inverse.hpp"
#include "correlation/item_values.hpp"
#include "efakit/scores.hpp"
#include "model/kept.hpp"

namespace efakit {

/// Ordinal items are scored by their categories' latent means. These load on the factors as the latent
/// variables do, times their slopes, but they also covary beyond the factors, through the higher Hermite
/// terms. So their correlations C are not of low rank plus a diagonal, and are kept whole.
struct ScoredItems {
  std::vector<ItemValues> values;
  VectorXd slopes;
  /// C as R implies it.
  MatrixXd correlations;
  /// The inverse of C as the model implies it, and ln|C|.
  MatrixXd precision;
  double log_determinant = 0;
};

/// The correlations of the standardised values that are scored, for predicting one thing from another: the
/// observed R where it serves, and otherwise the fitted A A' + Psi. For ordinal items, C stands for both.
class ScoringModel {
 public:
  ScoringModel(Sample sample, MatrixXd loadings, VectorXd uniquenesses);
  explicit ScoringModel(const Fit& fit);
  explicit ScoringModel(const Pca& pca);

  [[nodiscard]] const Sample& sample() const { return sample_; }
  /// Null unless the sample has thresholds.
  [[nodiscard]] const ScoredItems* items() const { return items_.get(); }
  /// A, of uncorrelated factors.
  [[nodiscard]] const MatrixXd& loadings() const { return loadings_; }
  [[nodiscard]] const VectorXd& uniquenesses() const { return uniquenesses_; }
  /// Psi^-1 A
  [[nodiscard]] const MatrixXd& weighted_loadings() const { return weighted_; }
  /// Empty if R is singular, indefinite, smoothed or latent. Inverts on first use, which is not thread-safe.
  /// Throws InputError if there was an inverse, and the fit was stored without R.
  [[nodiscard]] const std::optional<CorrelationInverse>& inverse() const;

  /// The block's rows times the items' slopes: from loadings of the latent variables to those of the values.
  [[nodiscard]] MatrixXd attenuated(MatrixXd block) const;
  /// R block, (A A' + Psi) block, and (A A' + Psi)^-1 block.
  [[nodiscard]] MatrixXd times(const In& block) const;
  [[nodiscard]] MatrixXd times_fitted(const In& block) const;
  [[nodiscard]] MatrixXd solve_fitted(const In& block) const;

 private:
  Sample sample_;
  std::shared_ptr<const ScoredItems> items_;
  MatrixXd loadings_;
  VectorXd uniquenesses_;
  MatrixXd weighted_;
  bool has_lost_inverse_ = false;
  mutable bool has_inverted_ = false;
  mutable std::optional<CorrelationInverse> inverse_;
};

/// Whether gaps are filled from R's inverse, if there is one. With under two rows a variable, a regression on
/// the other answers predicts mostly noise.
[[nodiscard]] bool has_rows_to_fill_gaps(const Sample& sample);

/// The standardised uniquenesses. Components and image can leave a variable none at all: theirs are raised to
/// keep A A' + Psi invertible.
[[nodiscard]] VectorXd positive_uniquenesses(const Fit& fit);

/// Weights for the standardised values.
[[nodiscard]] MatrixXd standardized_weights(const Fit& fit, const ScoringModel& model, ScoreMethod method);
[[nodiscard]] MatrixXd standardized_weights(const Pca& pca, const ScoringModel& model);

}  // namespace efakit
