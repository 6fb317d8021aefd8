#pragma once

#include "correlation/ordinal/coding.hpp"
#include "correlation/ordinal/latent.hpp"

namespace efakit {

/// The two-step estimate of Olsson, Drasgow and Dorans (1982): the rho that maximises the likelihood of the
/// item given the continuous column, whose levels have the standard scores `z`. NaN if either is constant
/// on the rows that have both.
[[nodiscard]] double polyserial(const Coding& item, const LatentScale& scale, const Coding& continuous,
                                const Vector& z, const Vector& weights);

}  // namespace efakit
