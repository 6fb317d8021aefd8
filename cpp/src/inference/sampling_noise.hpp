#pragma once

#include "linalg/dense.hpp"

namespace efakit {

/// A first-order change in a solution for variables whose variances were 1 before it.
struct Perturbation {
  MatrixXd loadings;
  VectorXd uniquenesses;
};

/// The sampling error of maximum-likelihood estimates, times sqrt(n), as a sum of fixed perturbations
/// with independent standard normal weights. This is a square root of the inverse information matrix,
/// known in closed form but for one p x p factorisation. The rotation of the error is left arbitrary.
class SamplingNoise {
 public:
  /// Views its arguments. Throws InputError if the model is not identified.
  SamplingNoise(const MatrixXd& loadings, const VectorXd& uniquenesses);

  [[nodiscard]] Index n_sources() const;
  [[nodiscard]] Perturbation source(Index index) const;

 private:
  [[nodiscard]] Perturbation of_uniquenesses(Index index) const;
  [[nodiscard]] MatrixXd across_factors(Index variable, Index factor) const;
  [[nodiscard]] MatrixXd within_factors(Index first, Index second) const;

  const MatrixXd& loadings_;
  const VectorXd& uniquenesses_;
  /// B, C, P and K^-1 of the source file's formulas.
  MatrixXd weights_;
  MatrixXd score_factor_;
  MatrixXd projector_;
  MatrixXd uniqueness_factor_;
};

}  // namespace efakit
