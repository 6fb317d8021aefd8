// The number of factors whose model best predicts rows that it was not fitted to.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "correlation/pearson/measure.hpp"
#include "correlation/state.hpp"
#include "correlation/subset.hpp"
#include "data/weights.hpp"
#include "efakit/likelihood.hpp"
#include "efakit/memory.hpp"
#include "efakit/retention.hpp"
#include "linalg/decompositions.hpp"
#include "retention/candidates.hpp"
#include "retention/folds.hpp"
#include "runtime/crew.hpp"
#include "runtime/message.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Message cv_lacks_rows{
    "needs_rows", Kind::needs_rows,
    "Cross-validation holds rows out, and so needs them dense and in memory. Use parallel analysis.",
    "交叉验证需要留出部分个案，因此需要内存中的稠密原始数据。请使用平行分析。"};

constexpr Message too_few_to_validate{"too_few_variables", Kind::too_few_variables,
                                      "Cross-validation needs at least 3 variables that vary in every fold.",
                                      "交叉验证至少需要 3 个在每一折中都有变异的变量。"};

constexpr Message fold_refused{"rule_does_not_hold", Kind::undefined,
                               "With some of its rows held out, the sample cannot be analysed. {reason}",
                               "留出部分个案后，该样本无法分析。{reason}"};

constexpr Index tries_past_best = 2;
// One try suffices if it falls this many standard errors short. Surplus factors are the slowest to fit.
constexpr double decisive_shortfall = 10;

struct Fold {
  Sample training;
  /// The rows that are held out, and the share of the whole sample's weight that each has.
  Matrix rows;
  Vector shares;
};

Fold fold_of_rows(const Sample& sample, const std::vector<Vector>& counts, std::size_t held_out) {
  const DataView data = sample.data().value_or(DataView());
  Vector others(counts[0].size());
  for (std::size_t fold = 0; fold < counts.size(); ++fold) {
    if (fold != held_out) map(others) += map(counts[fold]);
  }
  const RowWeights weights(data.rows(), sample.options().weights, counts[held_out]);
  const UsedRows rows = weights.select();
  require_memory(static_cast<double>(rows.count) * static_cast<double>(data.cols()), "cross-validation");
  Fold fold{.training = sample.reweighted(std::move(others)), .rows = Matrix(rows.count, data.cols())};
  for (Index j = 0; j < data.cols(); ++j) {
    for (Index k = 0; k < rows.count; ++k) fold.rows(k, j) = data(rows.position(k), j);
  }
  for (Index k = 0; k < rows.count; ++k) fold.shares.push_back(weights.products()[rows.position(k)]);
  return fold;
}

/// The likelihood of complete rows depends on their moments alone. So 2p rows stand for any number: the mean,
/// plus and minus each column of a root of p times the covariance matrix.
Fold fold_of_moments(const std::vector<Moments>& moments, std::size_t held_out) {
  Moments others;
  for (std::size_t fold = 0; fold < moments.size(); ++fold) {
    if (fold != held_out) others = merge(std::move(others), moments[fold]);
  }
  const Moments& own = moments[held_out];
  const Index p = std::ssize(own.spread);
  Fold fold{.training = Sample::from_moments(std::move(others)),
            .rows = Matrix(2 * p, p),
            .shares = Vector(2 * own.spread.size(), own.weight / static_cast<double>(2 * p))};
  auto rows = map(fold.rows);
  rows.topRows(p) = symmetric_power(own.corr, 0.5) * std::sqrt(static_cast<double>(p));
  rows.bottomRows(p) = -rows.topRows(p);
  for (Index j = 0; j < p; ++j)
    rows.col(j) = (rows.col(j).array() * own.spread[j]) + own.offset[j] + own.origin[j];
  return fold;
}

std::vector<Fold> folds_of(const Sample& sample, const std::vector<Vector>& counts) {
  const Index n_rows = sample.state().rows.count;
  std::vector<Moments> moments;
  if (sample.has_normal_theory() && !sample.is_deferred() &&
      n_rows > 4 * std::ssize(counts) * sample.n_variables()) {
    const DataView data = sample.data().value_or(DataView());
    for (const Vector& each : counts) {
      const UsedRows rows = RowWeights(data.rows(), sample.options().weights, each).select();
      moments.push_back(measure_matrix(data, rows).value_or(Moments()));
    }
  }
  std::vector<Fold> folds;
  double total = 0;
  for (std::size_t fold = 0; fold < counts.size(); ++fold) {
    checkpoint();
    folds.push_back(moments.empty() ? fold_of_rows(sample, counts, fold) : fold_of_moments(moments, fold));
    total += map(folds.back().shares).sum();
  }
  for (Fold& fold : folds) map(fold.shares) /= total;
  return folds;
}

/// A variable that is constant without one of the folds has no likelihood there, and joins `left_out`.
std::vector<Fold> varying_folds(const Sample& sample, const std::vector<Vector>& counts,
                                std::vector<Index>& left_out) {
  for (Index j = 0; j < sample.n_variables(); ++j) {
    if (sample.summary().std_dev[j] == 0) left_out.push_back(j);
  }
  for (;;) {
    const std::vector<Index> kept = all_but(left_out, sample.n_variables());
    if (kept.size() < 3) throw InputError(too_few_to_validate());
    try {
      return folds_of(left_out.empty() ? sample : select(sample, kept, true), counts);
    } catch (const InputError& error) {
      const Finding reason = in_whole(error.finding(), kept);
      if (reason.kind != Kind::constant || reason.variables.empty())
        throw InputError(fold_refused({{"reason", reason}}));
      left_out.insert(left_out.end(), reason.variables.begin(), reason.variables.end());
      std::ranges::sort(left_out);
    }
  }
}

Fit without_factors(const Sample& sample) {
  Fit model{.sample = sample, .options = {.method = Method::ml}};
  model.extraction.loadings = model.rotated.loadings = Matrix(sample.n_variables(), 1);
  model.extraction.uniquenesses.assign(sample.std_dev().size(), 1);
  return model;
}

/// The models of one number of factors.
struct Trial {
  /// For each fold: its part of the mean log-likelihood, and where a model of more factors starts.
  VectorXd parts;
  std::vector<Vector> uniquenesses;
};

Trial try_count(const std::vector<Fold>& folds, Index n_factors, const std::vector<Vector>& starts) {
  const Index n_folds = std::ssize(folds);
  Trial trial{VectorXd(n_folds), std::vector<Vector>(n_folds)};
  const auto p = static_cast<double>(folds[0].rows.cols());
  const double depth = std::min(p, folds[0].training.summary().n_rows.value_or(p));
  const double flops = 200 * p * depth * static_cast<double>(n_folds * n_factors);
  parallel_for(n_folds, worker_count(n_folds, flops), [&](Index item, int /*worker*/) {
    const auto& [training, rows, shares] = folds[item];
    const Fit model = n_factors == 0
                          ? without_factors(training)
                          : next_candidate(training, n_factors, candidate_method(training), starts[item]);
    if (n_factors > 0) trial.uniquenesses[item] = model.uniquenesses();
    trial.parts[item] = map(log_likelihoods(model, rows)).dot(map(shares));
  });
  return trial;
}

/// Of the sum of the folds' parts, each of which is expected to follow the fold's share of the weight.
double standard_error(const std::vector<Fold>& folds, VectorXd parts) {
  const double total = parts.sum();
  for (Index k = 0; const Fold& fold : folds) parts[k++] -= total * map(fold.shares).sum();
  const auto count = static_cast<double>(folds.size());
  return parts.norm() * std::sqrt(count / (count - 1));
}

using Trials = std::map<Index, Trial>;

/// The count to try next, or 0. Counts grow by a quarter until the best is well behind, and then the gaps on
/// either side of it are halved.
Index next_count(const std::vector<Fold>& folds, const Trials& trials, Trials::const_iterator best,
                 Index most) {
  const Index last = trials.rbegin()->first;
  const VectorXd shortfall = best->second.parts - trials.rbegin()->second.parts;
  const bool is_past = shortfall.sum() > decisive_shortfall * standard_error(folds, shortfall);
  if (last < most && !is_past && std::distance(best, trials.end()) <= tries_past_best)
    return std::min(last + std::max<Index>(last / 4, 1), most);
  const Index below = best == trials.begin() ? 0 : best->first - std::prev(best)->first;
  const Index above = std::next(best) == trials.end() ? 0 : std::next(best)->first - best->first;
  if (std::max(below, above) < 2) return 0;
  return below >= above ? best->first - (below / 2) : best->first + (above / 2);
}

}  // namespace

CrossValidation cross_validate(const Sample& sample, const CrossValidationOptions& options) {
  if (options.n_folds < 2) throw InputError(Kind::option, "n_folds must be 2 or more.");
  check_most_factors(options.most_factors);
  if (!sample.has_rows()) throw InputError(cv_lacks_rows());
  const Crew crew;
  const RowsInUse in_use(sample);
  CrossValidation result;
  const std::vector<Fold> folds =
      varying_folds(sample, deal_folds(sample, options.n_folds, options.seed), result.left_out);
  Index most = options.most_factors.value_or(sample.n_variables());
  for (const Fold& fold : folds) most = std::min(most, most_candidates(fold.training));

  Trials trials{{0, try_count(folds, 0, std::vector<Vector>(folds.size()))}};
  auto best = trials.cbegin();
  while (const Index count = next_count(folds, trials, best, most)) {
    const Trial& fewer = std::prev(trials.lower_bound(count))->second;
    const auto tried = trials.emplace(count, try_count(folds, count, fewer.uniquenesses)).first;
    if (tried->second.parts.sum() > best->second.parts.sum()) best = tried;
  }
  result.n_factors = best->first;
  result.n_folds = std::ssize(folds);
  for (const auto& [count, trial] : trials) {
    result.counts.push_back(count);
    const VectorXd shortfall = best->second.parts - trial.parts;
    result.log_likelihoods.push_back(trial.parts.sum());
    result.standard_errors.push_back(standard_error(folds, shortfall));
    // Past the last real factor the curve is nearly level, and chance places its peak (Breiman et al. 1984).
    if (shortfall.sum() <= result.standard_errors.back())
      result.n_factors = std::min(result.n_factors, count);
  }
  return result;
}

}  // namespace efakit
