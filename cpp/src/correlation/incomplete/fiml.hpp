#pragma once

#include "data/blocks.hpp"

namespace efakit {

/// The normal maximum-likelihood moments of incomplete data, as the mean of [z; 1][z; 1]'.
/// `z` has columns of mean 0 and deviation 1, and fills its gaps.
/// Throws InputError if the likelihood has no maximum at a nonsingular matrix.
[[nodiscard]] MatrixXd fiml_moments(const ScaledData& z, const RowKinds& kinds);

}  // namespace efakit
