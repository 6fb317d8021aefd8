// The shares of the variance of the items' sum that factors explain.
#pragma once

#include <optional>

#include "efakit/fit.hpp"
#include "reliability/ordinal_sum.hpp"

namespace efakit {

[[nodiscard]] Fit unrotated_fit(const Sample& sample, Index n_factors, Method method);

/// By maximum likelihood, or by least squares where there is no inverse.
[[nodiscard]] Fit omega_model(const Sample& sample, Index n_factors);

/// The sum of the keyed standardised variables, or of ordinal items' keyed answers.
class KeyedSum {
 public:
  /// Throws InputError if it does not vary.
  KeyedSum(const Sample& sample, VectorXd keys);

  /// Empty unless the sample has thresholds.
  [[nodiscard]] const std::optional<OrdinalSum>& ordinal() const { return ordinal_; }

  /// By uncorrelated factors, on which the items have these standardised loadings before they are keyed.
  [[nodiscard]] double explained_by(const MatrixXd& loadings) const;

  /// By all the factors of a fit of the same items.
  [[nodiscard]] double omega_total(const Fit& model) const;

 private:
  VectorXd keys_;
  std::optional<OrdinalSum> ordinal_;
  double variance_ = 0;
};

}  // namespace efakit
