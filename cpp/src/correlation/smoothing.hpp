#pragma once

#include "efakit/matrix.hpp"

namespace efakit {

/// The smallest eigenvalue of a smoothed matrix: enough for maximum likelihood to invert it.
inline constexpr double eigenvalue_floor = 1e-7;

/// The correlation matrix nearest to `symmetric` in the Frobenius norm, among those with no eigenvalue
/// under eigenvalue_floor (Higham 2002). Both triangles, with exact ones on the diagonal.
[[nodiscard]] Matrix nearest_correlation(const Matrix& symmetric);

}  // namespace efakit
