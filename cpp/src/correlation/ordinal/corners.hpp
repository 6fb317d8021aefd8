#pragma once

#include "correlation/ordinal/latent.hpp"
#include "correlation/ordinal/maximize.hpp"

namespace efakit {

/// The slopes of a table's log-likelihood, from the bivariate normal distribution at the cells' corners.
/// Accurate however improbable an occupied cell is. For 0 < |rho| < 1, and slow near 0.
[[nodiscard]] Slopes slopes_by_corners(const In& counts, const LatentScale& x, const LatentScale& y,
                                       double rho);

/// ln P_ab of the occupied cells, in the same way.
[[nodiscard]] MatrixXd log_probabilities_by_corners(const In& counts, const LatentScale& x,
                                                    const LatentScale& y, double rho);

}  // namespace efakit
