// Matching factors with those of another solution.
#pragma once

#include "efakit/alignment.hpp"
#include "linalg/dense.hpp"

namespace efakit::rotation {

/// Makes the sum of the congruences with `reference` largest. NaN there leaves a loading out. If
/// `keeps_first`, the first factors are matched with each other.
[[nodiscard]] Arrangement best_arrangement(In loadings, In reference, bool keeps_first = false);

/// Whether the criterion treats its first factor unlike the others.
[[nodiscard]] bool has_general_factor(const Rotation& rotation, Index n_factors);

/// Of a matrix with a column for each factor. Standard errors are not `is_signed`.
void rearrange_columns(Matrix& matrix, const Arrangement& arrangement, bool is_signed = true);
/// Of one with a row for each too.
void rearrange_square(Matrix& matrix, const Arrangement& arrangement, bool is_signed = true);

void rearrange(Rotated& rotated, const Arrangement& arrangement);

}  // namespace efakit::rotation
