#pragma once

#include "correlation/ordinal/latent.hpp"
#include "correlation/ordinal/table.hpp"

namespace efakit {

/// Olsson's (1979) two-step estimate: the rho that maximises sum n_ab ln P_ab(rho) at the items' own
/// thresholds. NaN if either item is constant in the table. A table that needs it is first corrected for
/// continuity, in place.
[[nodiscard]] double polychoric(Table& table, const LatentScale& x, const LatentScale& y);

}  // namespace efakit
