// How much a survey's design inflates the eigenvalues that chance alone produces.
#pragma once

#include <optional>

#include "efakit/sample.hpp"

namespace efakit {

/// The upper end of the eigenvalues of p independent variables in n rows (Marchenko and Pastur 1967).
[[nodiscard]] double noise_edge(double n_variables, double n_obs);

/// n_obs over Sample::eigenvalue_design_effect(). Empty for a matrix without n_obs.
[[nodiscard]] std::optional<double> independent_rows(const Sample& sample);

}  // namespace efakit
