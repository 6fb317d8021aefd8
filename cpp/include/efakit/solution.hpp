// What follows from a fit's loadings.
#pragma once

#include <vector>

#include "efakit/fit.hpp"

namespace efakit {

/// diag(L Phi L')
[[nodiscard]] EFAKIT_API Vector communalities(const Fit& fit);

/// The variance of each factor or component, as a share of the variables' total and summed in order.
struct Shares {
  Vector proportion;
  Vector cumulative;
};

[[nodiscard]] EFAKIT_API Shares shares(const Vector& variance, const Sample& sample, bool standardize);

/// eigenvalues(fit.sample) in the fit's units. A stored fit keeps them even where it has no matrix.
[[nodiscard]] EFAKIT_API Vector eigenvalues(const Fit& fit);

/// Sigma = L Phi L' + Psi
[[nodiscard]] EFAKIT_API Matrix reproduced(const Fit& fit);
/// The analysed matrix less Sigma.
[[nodiscard]] EFAKIT_API Matrix residuals(const Fit& fit);

/// For each row, the column of its largest absolute loading.
[[nodiscard]] EFAKIT_API std::vector<Index> groups(const Matrix& loadings);

/// The factors on which nothing loads, because fewer reproduce the matrix.
[[nodiscard]] EFAKIT_API std::vector<Index> empty_factors(const Matrix& loadings);

/// Throws InputError unless the members of a fit that was put together by hand, or read from storage,
/// agree with one another and with its sample.
EFAKIT_API void validate(const Fit& fit);

}  // namespace efakit
