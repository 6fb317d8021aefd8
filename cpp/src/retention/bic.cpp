#include <algorithm>
#include <cmath>

#include "correlation/inverse.hpp"
#include "efakit/adequacy.hpp"
#include "efakit/fit.hpp"
#include "efakit/retention.hpp"
#include "efakit/statistics.hpp"
#include "linalg/dense.hpp"
#include "model/fit.hpp"
#include "runtime/message.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Message too_few_variables{"too_few_variables", Kind::too_few_variables,
                                    "BIC needs at least 3 variables.", "BIC 至少需要 3 个变量。"};

constexpr Message lacks_n_obs{"needs_n_obs", Kind::needs_n_obs,
                              "BIC needs the number of observations: give n_obs.", "BIC 需要个案数 n_obs。"};

constexpr Message no_chi_square{
    "rule_does_not_hold", Kind::undefined,
    "BIC rests on the chi-square, which holds only for Pearson correlations of complete rows.",
    "BIC 基于卡方统计量，而后者只适用于完整个案的 Pearson 相关。"};

constexpr Message no_bic{"rule_does_not_hold", Kind::undefined,
                         "With {n_factors} factors there is no BIC. {reason}",
                         "{n_factors} 个因子的模型没有 BIC。{reason}"};

constexpr Index places_past_least = 3;

/// The chi-square of the model with no factors is that of Bartlett's test.
double bic_without_factors(const Sample& sample) {
  if (sample.n_variables() < 3) throw InputError(too_few_variables());
  if (!sample.n_obs()) throw InputError(lacks_n_obs());
  if (!sample.has_normal_theory()) throw InputError(no_chi_square());
  static_cast<void>(invert(sample, "BIC"));
  const Adequacy null = adequacy(sample);
  return null.bartlett_chi2.value_or(not_a_number) -
         (static_cast<double>(null.bartlett_df) * std::log(sample.n_obs().value_or(1)));
}

double bic_of(const Sample& sample, Index n_factors, std::uint64_t seed) {
  FitOptions options{.method = Method::ml};
  options.rotation.method = RotationMethod::none;
  options.seed = seed;
  const Statistics found = statistics(estimate(sample, n_factors, options));
  // This BIC is measured from that of the saturated model.
  if (found.df == 0) return 0;
  if (!found.bic) throw InputError(no_bic({{"n_factors", n_factors}, {"reason", found.notes.front()}}));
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
