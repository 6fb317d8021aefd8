// The standardised data Z of a deferred sample, with R = Z'Z, read block by block and never stored.
#pragma once

#include <memory>

#include "efakit/sample.hpp"
#include "linalg/operator.hpp"

namespace efakit {

/// R as an operator that reads the data. Needs O(n k + p k) memory for a block of k columns.
[[nodiscard]] std::unique_ptr<SymmetricOperator> data_operator(const Sample& sample);

/// Z diag(scale)^2 Z', n x n with both triangles: it has the nonzero eigenvalues of
/// diag(scale) R diag(scale). Rows that the sample does not use are zero.
[[nodiscard]] MatrixXd row_gram(const Sample& sample, const VectorXd& scale);

/// Z' block, for a block with one row for each row of the data.
[[nodiscard]] MatrixXd cross_with_data(const Sample& sample, In block);

}  // namespace efakit
