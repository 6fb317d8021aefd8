// The order and signs of factors. Every member of a Rotated moves together.
#pragma once

#include "efakit/rotation.hpp"

namespace efakit::rotation {

/// Sets the variance alone.
void measure_variance(Rotated& rotated);

/// Sets the variance, and applies the order and sign rules of `rotation`. Unless `row_scale` is empty, the
/// rules see each row divided by it.
void arrange(Rotated& rotated, const Rotation& rotation, const Vector& row_scale);

/// Reorders and flips the factors to make the sum of their congruences with `reference` largest.
/// Rows are divided by `row_scale` first, unless it is empty. A general factor stays first.
void align(Rotated& rotated, const Matrix& reference, const Rotation& rotation, const Vector& row_scale);

}  // namespace efakit::rotation
