#pragma once

#include <memory>

#include "efakit/fit.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// A first-order change in a standardised solution, and in the logarithms of the standard deviations.
struct Perturbation {
  MatrixXd loadings;
  VectorXd uniquenesses;
  VectorXd deviations;
};

/// The sampling error of a fit's estimates, as a sum of fixed perturbations with independent standard normal
/// weights: a square root of their covariance matrix. The rotation of the error is left arbitrary.
class SamplingNoise {
 public:
  virtual ~SamplingNoise() = default;

  [[nodiscard]] virtual Index n_sources() const = 0;
  [[nodiscard]] virtual Perturbation source(Index index) const = 0;
};

/// Of maximum likelihood under normality, from the expected information. It is known in closed form but for
/// one p x p factorisation. Throws InputError if the model is not identified.
[[nodiscard]] std::unique_ptr<SamplingNoise> normal_noise(const Fit& fit);

void require_identified(bool holds);

}  // namespace efakit
