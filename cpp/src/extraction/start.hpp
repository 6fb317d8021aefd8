// Where the minimiser starts. It raises the uniquenesses to their bounds itself.
#pragma once

#include "extraction/criterion.hpp"
#include "linalg/decompositions.hpp"

namespace efakit {

/// Zero loadings are a stationary point, so no factor starts with an eigenvalue below this.
inline constexpr double weakest_start = 0.02;

/// Joreskog's (1967) start is this share of 1 / (R^-1)_ii.
[[nodiscard]] inline double classical_share(Index n_variables, Index n_factors) {
  return 1 - (static_cast<double>(n_factors) / static_cast<double>(2 * n_variables));
}

/// D^-1 V sqrt(lambda), with eigenvalues raised to `least`.
[[nodiscard]] MatrixXd loadings_from(const Eigenpairs& pairs, const VectorXd& scale, double least = 0);

[[nodiscard]] Parameters parameters(const In& loadings, const In& uniquenesses);

/// The uniquenesses, which must be positive, with loadings that are roughly the best for them.
[[nodiscard]] Parameters start_at(const Criterion& criterion, const VectorXd& uniquenesses, Index n_factors);

/// The loadings, with the variance that they leave as uniquenesses.
[[nodiscard]] Parameters start_from(const MatrixXd& loadings);

/// Principal components, or where R is stored a rough likeness of them, and the variance that they leave.
[[nodiscard]] Parameters start_without_inverse(const Criterion& criterion, Index n_factors);

/// Exact principal components, and the variance that they leave.
[[nodiscard]] Parameters start_at_components(const Sample& sample, Index n_factors);

}  // namespace efakit
