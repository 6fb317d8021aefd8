#pragma once

#include "efakit/sample.hpp"
#include "linalg/decompositions.hpp"

namespace efakit {

/// Whether the sample is sparse, without a matrix, and so large beside `count` that it is best iterated.
[[nodiscard]] bool iterates_sparse(const Sample& sample, Index count);

/// The largest eigenpairs of diag(units) R diag(units), by products with the sparse rows alone. `tolerance`
/// is that of the residuals, as a share of each eigenvalue. One that is 0 to rounding gets a vector of zeros.
[[nodiscard]] Eigenpairs sparse_components(const Sample& sample, const VectorXd& units, Index count,
                                           double tolerance);

}  // namespace efakit
