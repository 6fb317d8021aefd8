// A fit as a normal distribution, with the sample's means and the covariances Sigma = L Phi L' + Psi.
#pragma once

#include "efakit/fit.hpp"

namespace efakit {

/// The log-density of each row, in the variables' own units, at O(p m) a row. An incomplete row gets the
/// marginal density of the values that it has. Throws InputError if the sample has no means.
/// Ranks and ordinal items are first replaced with the values that a Scorer weighs, scaled to the variables'
/// deviations. The items' density is the normal one with the covariances that the model implies for those
/// values, at O(p^2) a row.
[[nodiscard]] EFAKIT_API Vector log_likelihoods(const Fit& fit, DataView data);

/// mean + L f for each row f of factor scores: the rows that they predict, in the variables' own units.
[[nodiscard]] EFAKIT_API Matrix expected_rows(const Fit& fit, const Matrix& scores);

/// Sigma^-1, in the fit's units.
[[nodiscard]] EFAKIT_API Matrix precision(const Fit& fit);

}  // namespace efakit
