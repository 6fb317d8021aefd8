// Eigenvalues of several symmetric matrices at once, with a matrix in each lane of the processor's vectors.
#pragma once

#include "kernels/views.hpp"

namespace efakit {

/// How many tridiagonal matrices are solved together: whole packets on every processor, and two or more
/// chains of divisions on most.
inline constexpr int batch_size = 8;
/// A row for each matrix of a batch.
using BatchRows = Eigen::Array<double, batch_size, Eigen::Dynamic>;

/// Householder's reduction to tridiagonal form. `matrices` has a row for each lane of one packet, and
/// element (i, j) of the lower triangles in its column i + j size; it is overwritten. The diagonals and the
/// squared off-diagonal elements go to the rows of the other two from `first` on.
void tridiagonalize_interleaved(MatrixXd& matrices, Index first, BatchRows& diagonals, BatchRows& couplings);

/// Replaces each diagonal with its matrix's eigenvalues, in no order. `couplings` is overwritten.
void diagonalize_interleaved(BatchRows& diagonals, BatchRows& couplings);

}  // namespace efakit
