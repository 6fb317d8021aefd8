// The Next Eigenvalue Sufficiency Test (Achim 2017).
#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "efakit/retention.hpp"
#include "inference/resampling.hpp"
#include "linalg/products.hpp"
#include "retention/candidates.hpp"
#include "retention/design_effect.hpp"
#include "retention/null_model.hpp"
#include "retention/parallel_analysis.hpp"
#include "runtime/crew.hpp"
#include "runtime/message.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Message nest_lacks_n_obs{"needs_n_obs", Kind::needs_n_obs,
                                   "NEST needs the number of observations: give n_obs.",
                                   "NEST 需要个案数 n_obs。"};

constexpr Message nest_lacks_rows{
    "needs_rows", Kind::needs_rows,
    "NEST for rank or ordinal correlations needs the rows, which this sample lacks.",
    "等级相关或有序相关的 NEST 需要原始数据，而此样本没有。"};

constexpr Message too_wide_to_resample{
    "rule_does_not_hold", Kind::undefined,
    "For ranks, ordinal items, blanks or heavy tails NEST resamples the rows, which needs more rows than "
    "variables. Use parallel analysis or cross-validation.",
    "对于秩、有序题项、缺失值或厚尾数据，NEST "
    "需要对个案重抽样，因此个案数须多于变量数。请使用平行分析或交叉验证。"};

constexpr Message nest_cut_short{
    "rule_cut_short", Kind::undefined,
    "To save time, NEST stopped at {n_factors} factors, all of which passed. efakit.nest goes on if it is "
    "given max_factors.",
    "为节省时间，NEST 止于 {n_factors} 个因子，此前的因子均通过了检验。为 efakit.nest 指定 max_factors "
    "可继续检验。"};

// Real data of hundreds of variables have minor factors that pass by the hundred, and take minutes. So past
// this many factors NEST goes on unasked only while it has cost fewer multiplications than this.
constexpr Index many_factors = 20;
constexpr double patience = 1e11;

constexpr Index first_round = 16;

// A simulated 95% quantile has a standard error of 2.1 deviations over the root of the replications. An
// eigenvalue that is about five of these from it would not change sides with more.
constexpr double clear_distance = 10;

struct NullPopulation {
  MatrixXd loadings;
  VectorXd uniquenesses;
};

/// Like a regression on m predictors, m factors take m / (n - 1) of the unique variance for their own. Unless
/// it is given back, the simulated noise is too weak, and with many variables every eigenvalue passes.
NullPopulation unbiased(const Fit& model, double n_obs) {
  const auto m = static_cast<double>(model.n_factors());
  const auto loadings = map(model.loadings());
  const ArrayXd common = loadings.rowwise().squaredNorm();
  const ArrayXd unique = map(model.uniquenesses());
  const ArrayXd taken = (unique * m / std::max(n_obs - 1 - m, 1.0)).min(common);
  return {loadings.array().colwise() * (1 - (taken / common.max(epsilon))).sqrt(), unique + taken};
}

/// The model's matrix plus a resample's departure from R, which has the sampling error of the sample's own
/// kind of correlation, gaps, tails and design.
NullModel resampled_null(const Sample& sample, const MatrixXd& loadings) {
  const Index p = sample.n_variables();
  auto shift = std::make_shared<MatrixXd>(outer(loadings, loadings) - map(sample.corr()));
  shift->diagonal().setZero();
  auto draw = [shift, resampler = std::make_shared<const Resampler>(sample, false)](Random& random,
                                                                                    MatrixXd& corr) {
    constexpr int most_attempts = 100;
    for (int attempt = 1;; ++attempt) {
      try {
        corr = map(resampler->draw(random).corr()) + *shift;
        return;
      } catch (const InputError&) {
        // By chance a resample can lose all but one of a column's values.
        if (attempt == most_attempts) throw;
      }
    }
  };
  const double values = sample.summary().n_rows.value_or(0) * static_cast<double>(p);
  return {.size = p, .flops = values * static_cast<double>(p + 100), .draw = std::move(draw)};
}

struct Threshold {
  double value = 0;
  /// An eigenvalue farther from it than this is on the right side of it.
  double margin = 0;
  Index n_replications = 0;
};

/// Of the eigenvalue at `place`, from replications that stop once `observed` is clear of it.
Threshold threshold_of(const NullModel& model, Index place, double observed, const NestOptions& options) {
  Vector drawn;
  for (Index count = std::min(first_round, options.n_replications);;
       count = std::min(4 * count, options.n_replications)) {
    const Index first = std::ssize(drawn);
    const MatrixXd values = null_eigenvalues(model, {.n_replications = count - first, .seed = options.seed},
                                             first, Progress::silent);
    drawn.insert(drawn.end(), values.col(place).begin(), values.col(place).end());
    const double root_of_squares = (map(drawn).array() - map(drawn).mean()).matrix().norm();
    const Threshold found{.value = quantile_of(drawn.data(), count, options.quantile),
                          .margin = clear_distance * root_of_squares / static_cast<double>(count),
                          .n_replications = count};
    if (count == options.n_replications || std::abs(observed - found.value) > found.margin) return found;
  }
}

}  // namespace

Nest nest(const Sample& sample, const NestOptions& options, double most_rounds) {
  validate(ParallelOptions{.n_replications = options.n_replications, .quantile = options.quantile});
  check_most_factors(options.most_factors);
  const Crew crew;
  const RowsInUse in_use(sample);
  const std::optional<double> n_obs = independent_rows(sample);
  if (!n_obs) throw InputError(nest_lacks_n_obs());
  const bool is_normal = !needs_permutations(sample);
  if (!is_normal && !sample.has_rows()) throw InputError(nest_lacks_rows());
  if (!is_normal && sample.is_wide()) throw InputError(too_wide_to_resample());
  const bool has_design = sample.has_rows() && !sample.is_wide() && sample.eigenvalue_design_effect() != 1;

  Nest result{.observed = eigenvalues(sample), .resampled = !is_normal || has_design};
  const NullModel unrelated =
      is_normal ? normal_null(sample.n_variables(), *n_obs) : permutation_null(sample);
  const Index most = std::min(most_candidates(sample), unrelated.size - 1);
  const Method method = candidate_method(sample);
  Vector start;
  const auto null_model = [&](Index n_factors) {
    if (n_factors == 0) return NullModel(unrelated);
    const Fit fit = next_candidate(sample, n_factors, method, start);
    start = fit.uniquenesses();
    const NullPopulation model = unbiased(fit, *n_obs);
    return result.resampled ? resampled_null(sample, model.loadings)
                            : normal_null(model.loadings, model.uniquenesses, *n_obs);
  };
  // In multiplications, roughly. A small problem may always take a second or so.
  const double cost_of_draw = unrelated.flops + std::pow(static_cast<double>(unrelated.size), 3);
  const double cost_of_factor = 400 * static_cast<double>(unrelated.size * sample.n_variables());
  const double budget =
      std::max(most_rounds * static_cast<double>(options.n_replications) * cost_of_draw, 2e10);
  double spent = 0;
  Threshold last{.value = infinity};
  for (Index& kept = result.n_factors; kept <= most && kept != options.most_factors; ++kept) {
    const double observed = result.observed[kept];
    // More factors only lower the threshold, so an eigenvalue that is clear of the last one needs no test.
    const bool is_clear = observed > last.value + last.margin;
    if (!is_clear) {
      const bool is_endless = !options.most_factors && kept >= many_factors && spent > patience;
      if (is_endless || spent > budget) throw InputError(nest_cut_short({{"n_factors", kept}}));
      last = threshold_of(null_model(kept), kept, observed, options);
      spent += (static_cast<double>(last.n_replications) * cost_of_draw) +
               (static_cast<double>(kept) * cost_of_factor);
    }
    result.threshold.push_back(is_clear ? not_a_number : last.value);
    result.n_replications.push_back(is_clear ? 0 : last.n_replications);
    if (observed <= std::max(last.value, 0.0) + least_eigenvalue) break;
  }
  return result;
}

Nest nest(const Sample& sample, const NestOptions& options) { return nest(sample, options, infinity); }

}  // namespace efakit
