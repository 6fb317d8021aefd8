// The order and signs of factors. Every member of a Rotated moves together.
#pragma once

#include "efakit/rotation.hpp"

namespace efakit::rotation {

/// Sets the variance, and applies the order and sign rules of `rotation`. If `ordered_by` is not
/// empty, it stands in for the variance in the ordering.
void arrange(Rotated& rotated, const Rotation& rotation, Vector ordered_by = {});

/// Reorders and flips the factors to make the sum of their congruences with `reference` largest.
/// Rows are divided by `row_scale` first, unless it is empty.
void align(Rotated& rotated, const Matrix& reference, const Vector& row_scale);

}  // namespace efakit::rotation
