#pragma once

#include <optional>

#include "efakit/fit.hpp"

namespace efakit {

[[nodiscard]] constexpr Index degrees_of_freedom(Index n_variables, Index n_factors) {
  return (((n_variables - n_factors) * (n_variables - n_factors)) - n_variables - n_factors) / 2;
}

/// The test statistic of the fit, where there is one.
[[nodiscard]] std::optional<double> chi_square(const Fit& fit);

}  // namespace efakit
