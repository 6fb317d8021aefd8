// Alignment for those who hold a solution without its sample.
#pragma once

#include "efakit/alignment.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// The standard deviations that the solution implies. Empty if it is standardised.
[[nodiscard]] VectorXd implied_deviations(const Extraction& extraction, const FitOptions& options);

/// Each row divided by its deviation, unless there are none.
[[nodiscard]] MatrixXd in_deviations(const Matrix& loadings, const VectorXd& deviations);

/// Throws InputError unless solutions of this size can be aligned with `reference`.
void validate(const Reference& reference, Index n_variables, Index n_factors);

/// For a valid reference.
[[nodiscard]] Arrangement alignment(const Extraction& extraction, const Matrix& loadings,
                                    const FitOptions& options, const Reference& reference);

}  // namespace efakit
