#pragma once

#include "sample/ordinal/latent.hpp"
#include "sample/ordinal/table.hpp"

namespace efakit {

/// Olsson's (1979) two-step estimate: the rho that maximises sum n_ab ln P_ab(rho) at the items' own
/// thresholds. NaN if either item is constant in the table.
[[nodiscard]] double polychoric(const Table& table, const LatentScale& x, const LatentScale& y);

}  // namespace efakit
