// The numbers that a report prints beside a solution.
#pragma once

#include <optional>
#include <utility>

#include "efakit/fit.hpp"

namespace efakit {

/// For each variable, how many of the used rows have a value, each counted by its frequency. Sampling weights
/// change no count. Empty if there are no data.
[[nodiscard]] EFAKIT_API Vector value_counts(const Sample& sample);

/// The variances for components, and otherwise the squared multiple correlations, in the fit's units.
/// Empty if those need an inverse that the correlation matrix lacks.
[[nodiscard]] EFAKIT_API std::optional<Vector> initial_communalities(const Fit& fit);

/// Whether all the eigenvalues are within reach: the sample has correlations, and is not sparse with over
/// 2000 rows and variables, which would take a dense matrix of that order.
[[nodiscard]] EFAKIT_API bool has_spectrum(const Sample& sample);

/// All the eigenvalues if has_spectrum(). Otherwise some more than `n_factors`, to about six digits, or none
/// if the sample has no correlations or has lost its rows.
[[nodiscard]] EFAKIT_API Vector eigenvalues_to_report(const Sample& sample, bool standardize,
                                                      Index n_factors);
/// The same for a fit, which keeps them when it is stored.
[[nodiscard]] EFAKIT_API Vector eigenvalues_to_report(const Fit& fit);

/// Of each column.
[[nodiscard]] EFAKIT_API Vector sums_of_squares(const Matrix& loadings);

/// The lower and upper limits, under a normal distribution, of estimates with these standard errors.
[[nodiscard]] EFAKIT_API std::pair<Matrix, Matrix> normal_interval(const Matrix& estimates,
                                                                   const Matrix& errors, double level);

}  // namespace efakit
