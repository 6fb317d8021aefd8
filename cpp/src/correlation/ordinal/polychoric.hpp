#pragma once

#include "correlation/ordinal/latent.hpp"
#include "correlation/ordinal/table.hpp"

namespace efakit {

/// Olsson's (1979) two-step estimate: the rho that maximises sum n_ab ln P_ab(rho) at the items' own
/// thresholds. NaN if either item is constant in the table. With `stays_inside`, the first-order estimate
/// stands in for one of 1 or -1.
[[nodiscard]] double polychoric(const Table& table, const LatentScale& x, const LatentScale& y,
                                bool stays_inside);

}  // namespace efakit
