#include <algorithm>
#include <cmath>

#include "correlation/design.hpp"
#include "correlation/inverse.hpp"
#include "efakit/fit.hpp"
#include "efakit/retention.hpp"
#include "efakit/statistics.hpp"
#include "inference/chi_square.hpp"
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

constexpr Message too_few_rows{
    "rule_does_not_hold", Kind::undefined,
    "The sampling design is worth {n_obs:.0f} independent rows, which is too few for BIC.",
    "该抽样设计只相当于 {n_obs:.0f} 个独立个案，不足以计算 BIC。"};

constexpr Index places_past_least = 3;

/// The classical chi-square less df ln n, for the n independent rows that the sample is worth.
double bic_from(double discrepancy, double n, Index p, Index m) {
  return (bartlett_multiplier(n, p, m) * discrepancy) -
         (static_cast<double>(degrees_of_freedom(p, m)) * std::log(n));
}

void check(const Sample& sample) {
  if (sample.n_variables() < 3) throw InputError(too_few_variables());
  if (!sample.n_obs()) throw InputError(lacks_n_obs());
  if (!sample.has_normal_theory()) throw InputError(no_chi_square());
}

double bic_of(const Sample& sample, double n, Index n_factors, std::uint64_t seed) {
  // This BIC is measured from that of the saturated model.
  if (degrees_of_freedom(sample.n_variables(), n_factors) == 0) return 0;
  const FitOptions options{.method = Method::ml,
                           .rotation = {.method = RotationMethod::none},
                           .seed = seed,
                           .inference = Inference::normal};
  const Fit model = estimate(sample, n_factors, options);
  if (!classical_chi_square(model)) {
    throw InputError(no_bic({{"n_factors", n_factors}, {"reason", statistics(model).notes.front()}}));
  }
  if (bartlett_multiplier(n, sample.n_variables(), n_factors) <= 0)
    throw InputError(too_few_rows({{"n_obs", n}}));
  return bic_from(model.extraction.objective, n, sample.n_variables(), n_factors);
}

}  // namespace

BicSearch minimum_bic(const Sample& sample, std::optional<Index> most_factors, std::uint64_t seed) {
  check(sample);
  const double null_discrepancy = -invert(sample, "BIC").log_determinant;
  const double n = design_size(sample);
  BicSearch search{.values = {bic_from(null_discrepancy, n, sample.n_variables(), 0)}};
  const Index identified = max_factors(sample.n_variables());
  for (Index m = 1; m <= std::min(identified, most_factors.value_or(search.n_factors + places_past_least));
       ++m) {
    checkpoint();
    search.values.push_back(bic_of(sample, n, m, seed));
    if (search.values[m] < search.values[search.n_factors]) search.n_factors = m;
  }
  return search;
}

}  // namespace efakit
