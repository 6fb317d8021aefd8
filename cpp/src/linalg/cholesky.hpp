// Factorisations that work in place, read only the lower triangle and allocate nothing when small.
#pragma once

#include "linalg/dense.hpp"

namespace efakit {

/// Replaces A with the lower triangular C of A = C C', zeros above. False if A is not positive definite.
[[nodiscard]] bool cholesky(Out square);

/// Replaces a lower triangular matrix, zeros above, with its inverse.
void invert_lower(Out lower);

/// out = T'T, both triangles, for a lower triangular T with zeros above.
void square_lower(In lower, Out out);

/// ln|C C'| from the Cholesky factor C.
[[nodiscard]] double log_determinant_of_factor(In lower);

/// Replaces a positive definite A with its inverse, both triangles, and returns ln|A|.
/// Returns NaN, leaving garbage, if A is not positive definite.
[[nodiscard]] double invert_definite(Out square);

/// The sum of the logarithms of positive values, with one call of log for many of them.
[[nodiscard]] double sum_of_logs(const double* values, Index count, Index stride = 1);

}  // namespace efakit
