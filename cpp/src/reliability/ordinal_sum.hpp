#pragma once

#include <vector>

#include "correlation/item_values.hpp"

namespace efakit {

/// The sum of ordinal items' answers, as they were coded, and of any continuous variables beside them.
class OrdinalSum {
 public:
  /// The sample has thresholds. Throws InputError if the keyed sum does not vary.
  OrdinalSum(const Sample& sample, const VectorXd& keys);

  /// The answers as a Pearson sample, with the correlations that R and the thresholds imply.
  [[nodiscard]] const Sample& answers() const { return answers_; }

  /// The sum's correlation with a parallel form that shares just these uncorrelated factors with it (Green
  /// and Yang 2009). The loadings are those of the items before they are keyed.
  [[nodiscard]] double omega(const MatrixXd& loadings) const;

  /// How the covariance of two such sums, as a share of the variance, rises with each of these correlations
  /// of their latent variables.
  [[nodiscard]] MatrixXd slopes(const MatrixXd& latent) const;

 private:
  std::vector<ItemValues> items_;
  Sample answers_;
  /// Of the standardised answers in the sum.
  VectorXd weights_;
  double variance_;
};

}  // namespace efakit
