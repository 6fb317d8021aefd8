#pragma once

#include <optional>

#include "efakit/fit.hpp"

namespace efakit {

[[nodiscard]] constexpr Index degrees_of_freedom(Index n_variables, Index n_factors) {
  return (((n_variables - n_factors) * (n_variables - n_factors)) - n_variables - n_factors) / 2;
}

/// Bartlett's (1950) n - 1 - (2p + 5)/6 - 2m/3, which makes the ML discrepancy nearly a chi-square.
[[nodiscard]] constexpr double bartlett_multiplier(double n, Index n_variables, Index n_factors) {
  return n - 1 - (static_cast<double>((2 * n_variables) + 5 + (4 * n_factors)) / 6);
}

/// The test statistic of normal theory, where there is one. It costs nothing.
[[nodiscard]] std::optional<double> classical_chi_square(const Fit& fit);

}  // namespace efakit
