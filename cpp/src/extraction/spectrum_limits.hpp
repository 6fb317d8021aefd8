// What the eigenvalues of the reduced matrix D (R - Psi) D say of a stationary point. `weakest` is the last
// that the loadings hold, `noise` the mean of D^2 Psi, and `finest` that of the variable that weighs least.
#pragma once

#include <algorithm>

#include "efakit/sample.hpp"
#include "linalg/dense.hpp"

namespace efakit::spectrum_limits {

/// A factor that the data do not support shrinks toward zero. Below this its loadings are under 3e-6.
inline constexpr double negligible_eigenvalue = 1e-11;

/// A larger eigenvalue left out makes the point a saddle. Two count as equal within a thousand times the
/// default tolerance of the gradient.
template <class Real>
Real saddle_above(Real weakest, Real finest) {
  return weakest + (1e-5 * (weakest + finest));
}

/// For the eigenvalues g of Psi^-1/2 R Psi^-1/2: g_m > 2 g_(m+1), and g_m - 1 > 4.5 (g_(m+1) - 1). The first
/// catches too many factors, the second too few. Both limits come from simulation.
template <class Real>
Real clear_gap_below(Real weakest, Real noise) {
  using std::min;
  return min((weakest - noise) / 2, weakest / 4.5);
}

/// The factors stay the top eigenvectors while no element of D^2 Psi moves by more than `shift`, if the rest
/// are below this. No eigenvalue moves further than that (Weyl's inequality).
template <class Real>
Real gap_kept_below(Real weakest, Real shift) {
  return weakest - (2 * shift);
}

/// How far above the noise level, as a share of it, sampling error alone takes an eigenvalue. 0 without an n.
[[nodiscard]] double noise_edge(const Sample& sample);

/// The most that sampling error alone leaves of the likelihood's objective: twice the mean of its chi-square,
/// and a margin for few degrees of freedom. With few rows the edge above is high, and misses a misfit that
/// lies in the smallest eigenvalues.
inline double noise_misfit(const Sample& sample, Index n_factors) {
  const auto p = static_cast<double>(sample.n_variables());
  const auto m = static_cast<double>(n_factors);
  const double n_spare = sample.effective_n().value_or(0) - p;
  return n_spare > 0 ? (((p - m) * (p - m)) - p - m + 10) / n_spare : infinity;
}

/// A smaller sum of squares left out is an exact fit: residuals of norm 1e-5 of the noise level, which is the
/// precision of a converged fit.
template <class Real>
Real exact_below(Real finest) {
  return 1e-10 * finest * finest;
}

}  // namespace efakit::spectrum_limits
