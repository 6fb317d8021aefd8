#pragma once

#include "efakit/fit.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// The caller's starting uniquenesses, standardised from these units. Empty if there are none.
[[nodiscard]] VectorXd given_start(const FitOptions& options, const VectorXd& units);

}  // namespace efakit
