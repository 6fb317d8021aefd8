// Components of variables whose units are far apart.
#pragma once

#include "linalg/decompositions.hpp"

namespace efakit {

/// The top eigenpairs of G G', each accurate relative to its own size, however the rows of G differ in scale.
/// Past the rank, values are 0 to the rounding of G itself, and vectors may be zero.
///
/// A Gram matrix keeps only the eigenvalues near its largest. So those are taken, their vectors are projected
/// out of G, and what is left is decomposed on its own scale. Every step either multiplies G from the right
/// by a nearly orthogonal matrix or is a projection, and both leave each row its relative accuracy (Demmel
/// and Veselic 1992).
[[nodiscard]] Eigenpairs graded_eigenpairs(MatrixXd root, Index count);

}  // namespace efakit
