// Correlation and covariance matrices that the caller supplies.
#pragma once

#include "efakit/findings.hpp"
#include "efakit/matrix.hpp"

namespace efakit {

/// Checks the matrix and returns it scaled to correlations, with the roots of its diagonal in `std_dev`.
/// A triangle of NaN or zeros stands for the other one, and a diagonal of NaN for ones.
[[nodiscard]] Matrix read_matrix(DataView matrix, Vector& std_dev);

/// That the diagonal of a square matrix looks like reliabilities, if it does.
[[nodiscard]] Findings diagonal_findings(DataView matrix);

/// Whether supposed observations are in fact such a matrix, even with misprints or with means beside it.
[[nodiscard]] bool resembles_matrix(DataView data);

}  // namespace efakit
