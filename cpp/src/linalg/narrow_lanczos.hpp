#pragma once

#include "linalg/top_eigenpairs.hpp"

namespace efakit {

/// The largest eigenpairs of a semidefinite matrix whose products are dear, and cost about as much for one
/// column as for eight. It builds a long Krylov basis from blocks of eight, of at most `most_values` doubles
/// unless `count` needs more. The order is many times `count`, and `tolerance` is as in BlockOptions.
[[nodiscard]] Eigenpairs narrow_lanczos(const SymmetricOperator& matrix, Index count, double tolerance,
                                        Index most_values);

}  // namespace efakit
