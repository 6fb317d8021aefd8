// What the layers above ask of rotation, beyond the public header.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "efakit/rotation.hpp"

namespace efakit {

/// Like the public rotate, but if `row_scale` is not empty the criterion sees each row of the loadings
/// (and of a target) divided by it. The variance is that of the loadings themselves. So are the order and
/// signs, unless the convention arranges standardised loadings.
[[nodiscard]] Rotated rotate(const Matrix& loadings, const Rotation& rotation, Convention convention,
                             std::uint64_t seed, const Vector& row_scale);

/// rotate(), or rotate_near() if there is a `reference`, for loadings of one size, under a valid rotation,
/// with one problem in each vector lane. A result depends on its own loadings alone, and is theirs to within
/// their tolerance. It is empty for a null pointer, and wherever the lanes do not apply.
[[nodiscard]] std::vector<std::optional<Rotated>> rotate_together(std::span<const Matrix* const> loadings,
                                                                  const Rotation& rotation,
                                                                  Convention convention, std::uint64_t seed,
                                                                  const Matrix* reference = nullptr);

/// The optimum reached from the rotation that best matches `reference`, with the factors in the
/// reference's order and signs. RotationMethod::none only reorders and flips.
[[nodiscard]] Rotated rotate_near(const Matrix& loadings, const Matrix& reference, const Rotation& rotation,
                                  Convention convention, const Vector& row_scale);

/// Throws InputError unless the rotation can be applied to p x m loadings.
void validate(const Rotation& rotation, Index n_variables, Index n_factors);

/// Flips columns so that each sums to 0 or more. Where a sum is 0 to rounding, the column's first
/// sizeable loading is made positive.
void orient(Matrix& loadings);

}  // namespace efakit
