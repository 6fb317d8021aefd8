// The eigenproblem of a symmetric tridiagonal matrix. Elements must be finite and scaled so that the
// largest is of order 1.
#pragma once

#include "linalg/decompositions.hpp"

namespace efakit {

struct Tridiagonal {
  VectorXd diagonal;
  /// Element i joins rows i and i + 1. The last is 0.
  VectorXd couplings;
};

/// In descending order.
[[nodiscard]] VectorXd eigenvalues_by_qr(Tridiagonal matrix);

/// The `count` largest.
[[nodiscard]] Eigenpairs divide_and_conquer(Tridiagonal matrix, Index count);

}  // namespace efakit
