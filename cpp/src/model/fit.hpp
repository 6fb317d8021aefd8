#pragma once

#include "efakit/fit.hpp"
#include "extraction/minimizer.hpp"

namespace efakit {

/// Throws InputError unless the options suit every problem of this size.
void validate_all(const FitOptions& options, Index n_variables, Index n_factors);

/// The public fit, under valid options, in a minimiser whose buffers the caller keeps for the next one.
[[nodiscard]] Fit fit(const Sample& sample, Index n_factors, const FitOptions& options, Minimizer& minimizer);

/// The loadings of the standardised variables, for loadings in the fit's units.
[[nodiscard]] MatrixXd standardized(const Fit& fit, const Matrix& loadings);
[[nodiscard]] VectorXd standardized_uniquenesses(const Fit& fit);

}  // namespace efakit
