// The rules that need only the eigenvalues.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "efakit/retention.hpp"
#include "retention/design_effect.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

/// An eigenvalue or a share that is on its limit in exact arithmetic must not fall on either side by chance.
constexpr double rounding = 1e-10;

}  // namespace

Index kaiser(const Vector& eigenvalues) {
  const double mean =
      std::reduce(eigenvalues.begin(), eigenvalues.end()) / static_cast<double>(eigenvalues.size());
  return std::ranges::count_if(eigenvalues, [mean](double value) { return value > mean * (1 + rounding); });
}

// The first limit is the Marchenko-Pastur edge. Each later one is scaled by the mean of the variance left.
Index empirical_kaiser(const Vector& eigenvalues, double n_obs) {
  const Index p = std::ssize(eigenvalues);
  const double edge = noise_edge(static_cast<double>(p), n_obs);
  auto variance_left = static_cast<double>(p);
  Index kept = 0;
  while (kept < p &&
         eigenvalues[kept] > std::max(edge * variance_left / static_cast<double>(p - kept), 1 + rounding)) {
    variance_left -= eigenvalues[kept++];
  }
  return kept;
}

Index count_for_share(const Vector& eigenvalues, double share) {
  if (std::isnan(share) || share <= 0 || share > 1) {
    throw InputError(Kind::option,
                     "A share of the variance must be between 0 and 1, but it is " + text(share) + ".");
  }
  double wanted = share * (1 - rounding) * std::accumulate(eigenvalues.begin(), eigenvalues.end(), 0.0);
  Index kept = 0;
  while (kept < std::ssize(eigenvalues) && wanted > 0) wanted -= eigenvalues[kept++];
  return kept;
}

}  // namespace efakit
