#include <algorithm>
#include <cmath>

#include "correlation/inverse.hpp"
#include "efakit/adequacy.hpp"
#include "efakit/fit.hpp"
#include "efakit/retention.hpp"
#include "efakit/statistics.hpp"
#include "linalg/dense.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Index places_past_least = 3;

/// The chi-square of the model with no factors is that of Bartlett's test.
double bic_without_factors(const Sample& sample) {
  if (sample.n_variables() < 3) throw InputError("BIC needs at least 3 variables.");
  if (!sample.n_obs()) throw InputError("BIC needs the number of observations: give n_obs.");
  if (!sample.has_normal_theory()) {
    throw InputError(
        "BIC rests on the chi-square, which holds only for Pearson correlations of complete rows.");
  }
  static_cast<void>(invert(sample, "BIC"));
  const Adequacy null = adequacy(sample);
  return null.bartlett_chi2.value_or(not_a_number) -
         (static_cast<double>(null.bartlett_df) * std::log(sample.n_obs().value_or(1)));
}

double bic_of(const Sample& sample, Index n_factors, std::uint64_t seed) {
  FitOptions options;
  options.rotation.method = RotationMethod::none;
  options.seed = seed;
  const Statistics found = statistics(fit(sample, n_factors, options));
  // This BIC is measured from that of the saturated model.
  if (found.df == 0) return 0;
  if (!found.bic)
    throw InputError("With " + std::to_string(n_factors) + " factors there is no BIC. " + found.note);
  return *found.bic;
}

}  // namespace

BicSearch minimum_bic(const Sample& sample, std::optional<Index> most_factors, std::uint64_t seed) {
  BicSearch search{.values = {bic_without_factors(sample)}};
  const Index identified = max_factors(sample.n_variables());
  for (Index m = 1; m <= std::min(identified, most_factors.value_or(search.n_factors + places_past_least));
       ++m) {
    checkpoint();
    search.values.push_back(bic_of(sample, m, seed));
    if (search.values[m] < search.values[search.n_factors]) search.n_factors = m;
  }
  return search;
}

}  // namespace efakit
