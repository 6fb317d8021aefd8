#pragma once

#include "efakit/fit.hpp"
#include "linalg/products.hpp"

namespace efakit {

/// Throws InputError unless the options suit every problem of this size.
void validate_all(const FitOptions& options, Index n_variables, Index n_factors);

/// The second half of fit(), for callers that extract in a minimiser of their own.
[[nodiscard]] Fit with_rotation(const Sample& sample, const FitOptions& options, Extraction extraction);

/// The loadings of the standardised variables, for loadings in the fit's units.
[[nodiscard]] MatrixXd standardized(const Fit& fit, const Matrix& loadings);
[[nodiscard]] VectorXd standardized_uniquenesses(const Fit& fit);

}  // namespace efakit
