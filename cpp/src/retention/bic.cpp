#include <algorithm>
#include <cmath>

#include "correlation/inverse.hpp"
#include "correlation/state.hpp"
#include "efakit/fit.hpp"
#include "efakit/retention.hpp"
#include "efakit/statistics.hpp"
#include "inference/chi_square.hpp"
#include "linalg/dense.hpp"
#include "retention/candidates.hpp"
#include "retention/design_effect.hpp"
#include "retention/null_model.hpp"
#include "retention/row_bic.hpp"
#include "runtime/message.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Message too_few_variables{"too_few_variables", Kind::too_few_variables,
                                    "BIC needs at least 3 variables.", "BIC 至少需要 3 个变量。"};

constexpr Message lacks_n_obs{"needs_n_obs", Kind::needs_n_obs,
                              "BIC needs the number of observations: give n_obs.", "BIC 需要个案数 n_obs。"};

constexpr Message too_few_rows{"rule_does_not_hold", Kind::undefined,
                               "The sample is worth {n_obs:.0f} independent rows, which is too few for BIC.",
                               "该样本只相当于 {n_obs:.0f} 个独立个案，不足以计算 BIC。"};

constexpr Message lacks_rows{
    "needs_rows", Kind::needs_rows,
    "Except for Pearson correlations of complete rows, BIC needs the rows, which this sample lacks.",
    "除完整个案的 Pearson 相关外，BIC 都需要原始数据，而此样本没有。"};

constexpr Message too_slow{"rule_cut_short", Kind::undefined,
                           "To save time, it was not tried on this sample; efakit.retention runs it.",
                           "为节省时间，未对此样本计算；efakit.retention 可以计算。"};

constexpr Message no_bic{"rule_does_not_hold", Kind::undefined,
                         "With {n_factors} factors there is no BIC. {reason}",
                         "{n_factors} 个因子的模型没有 BIC。{reason}"};

constexpr Message cut_short{
    "rule_cut_short", Kind::undefined,
    "To save time, the search stopped at {n_factors} factors, with the lowest BIC so far at {best}. "
    "efakit.retention finishes it.",
    "为节省时间，搜索止于 {n_factors} 个因子，此前 BIC 最低的是 {best} 个。efakit.retention "
    "可完成全部搜索。"};

constexpr Index places_past_least = 3;

/// The classical chi-square, with Bartlett's (1950) factor, less df ln n.
double classical_bic(const Sample& sample, Index n_factors, double discrepancy) {
  const Index p = sample.n_variables();
  const double n = independent_rows(sample).value_or(0);
  const double rows = bartlett_multiplier(n, p, n_factors);
  if (rows <= 0) throw InputError(too_few_rows({{"n_obs", n}}));
  return (rows * discrepancy) - (static_cast<double>(degrees_of_freedom(p, n_factors)) * std::log(n));
}

/// Like the robust chi-square, this is the squared residuals over their mean variance, here that of shuffled
/// columns. A few shuffles fix it to far less than the penalty of a factor.
double bic_without_factors(const Sample& sample, std::uint64_t seed) {
  if (sample.has_normal_theory()) return classical_bic(sample, 0, -invert(sample, "BIC").log_determinant);
  constexpr Index n_shuffles = 4;
  const Index p = sample.n_variables();
  const auto squares = [](const auto& corr) {
    return MatrixXd(corr.template triangularView<Eigen::StrictlyLower>()).squaredNorm();
  };
  const NullModel model = permutation_null(sample);
  MatrixXd drawn(p, p);
  double by_chance = 0;
  for (Index replicate = 0; replicate < n_shuffles; ++replicate) {
    Random random(seed, replicate);
    model.draw(random, drawn);
    by_chance += squares(drawn) / n_shuffles;
  }
  return static_cast<double>(degrees_of_freedom(p, 0)) *
         ((squares(map(sample.corr())) / by_chance) - std::log(independent_rows(sample).value_or(1)));
}

double bic_of(const Fit& fit) {
  // This BIC is measured from that of the saturated model.
  if (degrees_of_freedom(fit.sample.n_variables(), fit.n_factors()) == 0) return 0;
  if (fit.sample.has_normal_theory() && fit.extraction.converged)
    return classical_bic(fit.sample, fit.n_factors(), fit.extraction.objective);
  const Statistics found = statistics(fit);
  if (!found.chi2)
    throw InputError(no_bic({{"n_factors", fit.n_factors()}, {"reason", found.notes.front()}}));
  return *found.chi2 -
         (static_cast<double>(found.df.value_or(0)) * std::log(independent_rows(fit.sample).value_or(1)));
}

void check(const Sample& sample) {
  if (sample.n_variables() < 3) throw InputError(too_few_variables());
  if (!sample.n_obs()) throw InputError(lacks_n_obs());
  if (sample.is_wide()) static_cast<void>(invert(sample, "BIC"));
  if (!sample.has_normal_theory() && !sample.has_rows()) throw InputError(lacks_rows());
}

/// In multiplications, roughly. The robust test reads each row's influence on each pair, and under FIML those
/// come from a system with an unknown for each pair.
double cost_of_test(const Sample& sample, Index n_factors) {
  if (sample.has_normal_theory()) return 0;
  const auto n = static_cast<double>(sample.state().rows.count);
  const double pairs = std::pow(static_cast<double>(sample.n_variables()), 2) / 2;
  const bool is_fiml = sample.summary().missing == Missing::fiml;
  return (4 * n * pairs * static_cast<double>(n_factors + 10)) + (is_fiml ? pairs * pairs * (n + pairs) : 0);
}

/// In multiplications, roughly: some dozens of steps from each start, of which a search that meets several
/// optima makes ten times as many.
double cost_of(const Fit& fit) {
  const auto p = static_cast<double>(fit.sample.n_variables());
  const auto m = static_cast<double>(fit.n_factors());
  return (fit.extraction.n_optima > 1 ? 800 : 80) * p * m * (p + (20 * m));
}

}  // namespace

BicSearch minimum_bic(const Sample& sample, std::optional<Index> most_factors, std::uint64_t seed,
                      double budget) {
  if (!sample.has_correlations()) return minimum_bic_from_rows(sample, most_factors, places_past_least, seed);
  check(sample);
  const RowsInUse in_use(sample);
  if (budget < (places_past_least + 1) * cost_of_test(sample, 1)) throw InputError(too_slow());
  BicSearch search{.values = {bic_without_factors(sample, seed)}};
  const Index identified = max_factors(sample.n_variables());
  for (Index m = 1; m <= std::min(identified, most_factors.value_or(search.n_factors + places_past_least));
       ++m) {
    checkpoint();
    if (budget < 0) throw InputError(cut_short({{"n_factors", m - 1}, {"best", search.n_factors}}));
    const Fit fit = candidate(sample, m, seed);
    budget -= cost_of(fit) + cost_of_test(sample, m);
    search.values.push_back(bic_of(fit));
    if (search.values[m] < search.values[search.n_factors]) search.n_factors = m;
  }
  return search;
}

BicSearch minimum_bic(const Sample& sample, std::optional<Index> most_factors, std::uint64_t seed) {
  return minimum_bic(sample, most_factors, seed, infinity);
}

}  // namespace efakit
