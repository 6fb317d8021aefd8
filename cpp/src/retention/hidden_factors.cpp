#include "retention/hidden_factors.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "correlation/inverse.hpp"
#include "efakit/statistics.hpp"
#include "inference/chi_square.hpp"
#include "linalg/decompositions.hpp"
#include "retention/candidates.hpp"
#include "retention/design_effect.hpp"

namespace efakit {
namespace {

// Browne and Cudeck's (1993) close fit.
constexpr double close_fit = 0.05;
// A little under it, because the RMSEA of a missing factor shrinks as the variables grow in number.
constexpr double least_misfit = 0.04;
// What the last factor must divide the RMSEA by. In the bfi questionnaire no factor reaches 1.4.
constexpr double abrupt_fall = 2;
// The same for the excess of an eigenvalue over the next. It is lenient, since it only picks what to fit.
constexpr double abrupt_gap = 1.5;

/// The counts above `n_factors` at which the misfit may end, the largest first. With Psi proportional to
/// 1 / diag(R^-1), one eigenproblem serves every count (Joreskog 1969): if t is an eigenvalue of Psi^-1 R
/// over the mean of the later ones, its factor takes about n (t - ln t - 1) from the chi-square.
std::vector<Index> likely_counts(const Sample& sample, Index n_factors, double n) {
  const Index p = sample.n_variables();
  if (degrees_of_freedom(p, n_factors + 1) <= 0) return {};
  const std::optional<CorrelationInverse> inverse = try_invert(sample);
  if (!inverse) return {};
  const VectorXd scale = inverse->diagonal.cwiseSqrt();
  const MatrixXd scaled = scale.asDiagonal() * map(sample.corr()) * scale.asDiagonal();
  const VectorXd values = eigenvalues_of(scaled);
  std::vector<Index> counts;
  for (Index m = max_factors(p); m > n_factors; --m) {
    const double rest = values.tail(p - m).mean();
    const double last = values[m - 1] / rest;
    const bool repays = n * (last - std::log(last) - 1) > static_cast<double>(p - m + 1) * std::log(n);
    if (repays && degrees_of_freedom(p, m) > 0 && last - 1 > abrupt_gap * ((values[m] / rest) - 1))
      counts.push_back(m);
  }
  return counts;
}

struct Misfit {
  double rmsea;
  double bic;
  bool is_proper;
};

/// NaN, which fails every comparison, where there is no test.
Misfit misfit_of(const Sample& sample, Index n_factors, std::uint64_t seed) {
  const Fit fit = candidate(sample, n_factors, seed);
  const Statistics found = statistics(fit);
  return {.rmsea = found.rmsea.value_or(not_a_number),
          .bic = found.bic.value_or(not_a_number),
          .is_proper = fit.extraction.heywood.empty()};
}

}  // namespace

bool shows_factors(const Sample& sample, Index n_factors) {
  const std::vector<Index> counts =
      likely_counts(sample, n_factors - 1, independent_rows(sample).value_or(1));
  return std::ranges::count(counts, n_factors) > 0;
}

std::optional<BetterCount> better_count(const Sample& sample, Index n_factors, std::uint64_t seed) {
  const std::optional<double> n = independent_rows(sample);
  if (!n || n_factors < 1) return {};
  const std::vector<Index> counts = likely_counts(sample, n_factors, *n);
  if (counts.empty()) return {};
  const Misfit given = misfit_of(sample, n_factors, seed);
  if (!(given.rmsea > least_misfit)) return {};
  for (const Index m : counts) {
    const Misfit more = misfit_of(sample, m, seed);
    if (!(more.is_proper && more.rmsea <= close_fit && more.bic < given.bic)) continue;
    const Misfit fewer = m - 1 == n_factors ? given : misfit_of(sample, m - 1, seed);
    if (more.bic < fewer.bic && abrupt_fall * more.rmsea <= fewer.rmsea)
      return BetterCount{.n_factors = m, .rmsea_before = given.rmsea, .rmsea = more.rmsea};
  }
  return {};
}

}  // namespace efakit
