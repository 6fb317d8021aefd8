// Maximum likelihood from incomplete rows themselves, for a sample that has no correlations.
#pragma once

#include "efakit/fit.hpp"

namespace efakit {

/// A fit that is not yet rotated, under valid options. Its sample holds the estimated means and deviations.
[[nodiscard]] Fit extract_from_rows(const Sample& sample, Index n_factors, const FitOptions& options);

}  // namespace efakit
