#pragma once

#include <optional>

#include "linalg/dense.hpp"

namespace efakit {

/// F with F F' = R, by Cholesky's method with pivoting, for a matrix with ones on its diagonal. Empty unless
/// R is semidefinite, with at most this rank.
[[nodiscard]] std::optional<MatrixXd> low_rank_factor(const In& corr, Index most_rank);

}  // namespace efakit
