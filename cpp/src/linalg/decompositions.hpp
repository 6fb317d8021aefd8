// Eigen's decompositions behind plain functions, so that each is compiled once.
#pragma once

#include "linalg/dense.hpp"

namespace efakit {

/// Eigenvalues in descending order, with unit eigenvectors in columns.
struct Eigenpairs {
  VectorXd values;
  MatrixXd vectors;
};

/// These read the lower triangle only.
[[nodiscard]] Eigenpairs eigenpairs(In symmetric);
[[nodiscard]] VectorXd eigenvalues_of(In symmetric);

/// V diag(g^exponent) V', leaving out eigenvalues that are zero to rounding: exponent -1 gives the
/// pseudo-inverse.
[[nodiscard]] MatrixXd symmetric_power(In semidefinite, double exponent);

/// The inverse of a general square matrix. Not finite if it is singular.
[[nodiscard]] MatrixXd inverse(In square);

/// The orthogonal matrix U V' nearest to square = U S V'.
[[nodiscard]] MatrixXd nearest_orthogonal(In square);

}  // namespace efakit
