#pragma once

#include "efakit/conventions.hpp"
#include "efakit/rotation.hpp"
#include "linalg/dense.hpp"
#include "rotation/traits.hpp"

namespace efakit::rotation {

/// A power of two near the largest magnitude, so that dividing by it is exact. 1 for a zero matrix.
[[nodiscard]] double magnitude(In values);

/// Loadings as a criterion sees them: standardised, near 1 in size, and with unit rows if normalised.
class Problem {
 public:
  /// Views its arguments. `row_scale` may be empty.
  Problem(In loadings, const Vector& row_scale, const Rotation& rotation, Convention convention);

  [[nodiscard]] const Rotation& rotation() const { return rotation_; }
  [[nodiscard]] const ConventionRules& rules() const { return rules_; }
  /// Of the method that decides the solution, which for bi-quartimin with two factors is quartimax.
  [[nodiscard]] const Traits& traits() const { return traits_; }
  /// The rotations over which the criterion is minimised. For promax they are orthogonal.
  [[nodiscard]] Oblique oblique() const;

  [[nodiscard]] const MatrixXd& loadings() const { return loadings_; }
  /// loadings() before Kaiser's normalisation.
  [[nodiscard]] MatrixXd standardized() const { return standardized(original_); }
  /// Any p x m matrix in the units of the original loadings, on the scale of loadings().
  [[nodiscard]] MatrixXd weighted(In values) const;
  /// What the original loadings were divided by. 1 if they were normalised.
  [[nodiscard]] double unit() const { return weights_.size() > 0 ? 1 : magnitude_; }

  /// The Crawford-Ferguson kappa of an orthomax method: gamma / p.
  [[nodiscard]] double orthomax_kappa() const;

  /// A value of the criterion of loadings(), on the scale of the original loadings.
  [[nodiscard]] double unscaled(double value) const;
  /// What the method calls the criterion, where a solver found this value.
  [[nodiscard]] double reported(double value) const;

 private:
  [[nodiscard]] MatrixXd standardized(In values) const;

  In original_;
  const Rotation& rotation_;
  const Vector& row_scale_;
  const ConventionRules& rules_;
  const Traits& traits_;
  MatrixXd loadings_;
  double magnitude_;
  ArrayXd weights_;
};

/// The reciprocal length of each row. A row that is zero but for the noise of an extraction has no
/// direction to normalise, and gets 0.
[[nodiscard]] ArrayXd kaiser_weights(const MatrixXd& loadings);

}  // namespace efakit::rotation
