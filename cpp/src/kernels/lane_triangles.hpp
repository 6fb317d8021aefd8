// Products with triangular matrices, for one problem in each lane of single precision. C is lower triangular,
// holds zeros above, and is shared by the lanes. Every tall block has a multiple of `triangle_side` rows.
#pragma once

#include "kernels/blocks.hpp"

namespace efakit {

/// Tiles of 3 x 3 and their operands fit the sixteen registers of AVX2, and waste few rows.
inline constexpr int triangle_side = 3;

using FloatBlock = Block<Lanes<float>>;

/// out = C block
void multiply_lower(Block<float> lower, FloatBlock block, FloatBlock out);
/// out = C' block
void cross_lower(Block<float> lower, FloatBlock block, FloatBlock out);
/// The sum of squares of each row of C - A B'.
void residual_squares(Block<float> lower, FloatBlock a, FloatBlock b, FloatBlock out);

/// Finds the upper triangular U of U'U = A'B, which must be symmetric. A pivot that is lost
/// in rounding is raised.
void factor_cross(FloatBlock a, FloatBlock b, FloatBlock upper);
/// block = block U^-1
void divide_by_upper(FloatBlock upper, FloatBlock block);

}  // namespace efakit
