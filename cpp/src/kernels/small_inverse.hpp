#pragma once

#include "kernels/views.hpp"

namespace efakit {

/// Each order up to this has its own unrolled code, whose length grows as the cube of the order.
inline constexpr Index largest_unrolled_order = 12;

/// Replaces a symmetric matrix of order 1 to largest_unrolled_order, of which it reads the lower triangle,
/// with its inverse. The product of the `pivots` is its determinant. False if it is not positive definite.
[[nodiscard]] bool invert_small_definite(Out& square, double* pivots);

}  // namespace efakit
