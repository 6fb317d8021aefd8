#include "efakit/subscales.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "correlation/ordinal/normal.hpp"
#include "correlation/subset.hpp"
#include "efakit/reliability.hpp"
#include "inference/distributions.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/indexing.hpp"
#include "linalg/products.hpp"
#include "model/fit.hpp"
#include "reliability/keys.hpp"
#include "reliability/omega.hpp"
#include "reliability/scale_keys.hpp"
#include "reliability/uncertainty.hpp"
#include "runtime/crew.hpp"
#include "runtime/message.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Message too_few_items{"too_few_items", Kind::note,
                                "Alpha needs 2 items and omega 3, and this factor has {n_items}.",
                                "alpha 至少需要 2 个题项，omega 至少需要 3 个，而此因子有 {n_items} 个。"};

constexpr Message no_reliability{"no_reliability", Kind::note, "Its reliability is undefined. {reason}",
                                 "无法计算其信度。{reason}"};

constexpr Message no_intervals{"no_intervals", Kind::note, "It has no intervals. {reason}",
                               "无法计算置信区间。{reason}"};

constexpr Message intervals_lack_rows{
    "needs_rows", Kind::needs_rows,
    "They need the rows, or else n_obs and Pearson correlations of complete rows.",
    "置信区间需要原始数据，或者完整个案的 Pearson 相关及个案数 n_obs。"};

constexpr Message too_many_items{"too_many_items", Kind::too_few_rows,
                                 "There are too many items for the number of rows, or over 600.",
                                 "题项相对于个案数过多，或超过 600 个。"};

/// A standardised solution. With a general factor, that comes first and correlates with no other.
struct FactorPattern {
  MatrixXd pattern;
  MatrixXd factor_correlations;
  bool has_general;
};

void add_intervals(const Sample& items, const VectorXd& keys, Index n_factors, double level,
                   Subscale& scale) {
  if (!items.has_rows() && !(items.has_normal_theory() && items.n_obs()))
    throw InputError(intervals_lack_rows());
  if (items.is_wide() || items.is_deferred()) throw InputError(too_many_items());
  const Sample summed =
      items.is_ordinal() ? items.remeasured(Correlation::pearson, items.summary().missing) : items;
  const auto interval = [z = normal_quantile((1 + level) / 2)](double value, double error) {
    return std::pair(1 - ((1 - value) * std::exp(z * error)), 1 - ((1 - value) * std::exp(-z * error)));
  };
  scale.alpha_interval = interval(scale.alpha, log_error_of_alpha(summed, keys));
  if (!std::isnan(scale.omega))
    scale.omega_interval = interval(scale.omega, log_error_of_omega(omega_model(items, n_factors), keys));
}

void measure(const Fit& fit, const FactorPattern& solution, Index factor, double level, Subscale& scale) {
  const bool is_general = solution.has_general && factor == 0;
  const std::vector<Index>& positions = scale.key.items;
  const Sample items = select(fit.sample, positions, true);
  const RowsInUse in_use(items, true);
  const std::vector<Index> reversed = reversed_places(scale.key);
  const VectorXd keys = keys_of(items.n_variables(), reversed);
  Reliability own = reliability(items, reversed);
  scale.alpha = own.alpha;
  scale.omega = own.omega_total.value_or(not_a_number);
  scale.item_total = std::move(own.item_total);
  scale.alpha_if_dropped = std::move(own.alpha_if_dropped);
  // The keys are the fit's, so there is no `reverse` to check.
  std::erase_if(own.findings,
                [&](const Finding& finding) { return is_general || finding.kind != Kind::heywood; });
  scale.findings.insert(scale.findings.end(), own.findings.begin(), own.findings.end());
  if (solution.has_general) {
    const MatrixXd rows = solution.pattern(positions, AllIndices());
    const KeyedSum sum(items, keys);
    scale.omega_general = sum.explained_by(rows.leftCols(1));
    if (is_general) {
      const Index m = rows.cols() - 1;
      const MatrixXd root = symmetric_power(solution.factor_correlations.bottomRightCorner(m, m), 0.5);
      scale.omega_group = sum.explained_by(multiply(rows.rightCols(m), root));
      scale.omega = sum.omega_total(fit);
    } else {
      scale.omega_group = sum.explained_by(rows.col(factor));
    }
  }
  try {
    add_intervals(items, keys, is_general ? fit.n_factors() : 1, level, scale);
  } catch (const InputError& error) {
    scale.findings.push_back(no_intervals({{"reason", error.finding()}}));
  }
}

Subscales subscales_of(const Fit& fit, const FactorPattern& solution, const SubscaleOptions& options) {
  check_level(options.level);
  const Crew crew;
  const RowsInUse in_use(fit.sample);
  // Rows that were edited are a fault of the whole call, not of one scale.
  Subscales result{.has_general_factor = solution.has_general,
                   .min_loading = least_loading(options.min_loading, solution.has_general),
                   .level = options.level,
                   .is_robust = fit.sample.data().has_value()};
  std::vector<Index> assigned;
  for (ScaleKey& key : keys_of_pattern(solution.pattern, solution.has_general, result.min_loading)) {
    checkpoint();
    const Index factor = std::ssize(result.factors);
    if (factor > 0 || !solution.has_general)
      assigned.insert(assigned.end(), key.items.begin(), key.items.end());
    Subscale& scale = result.factors.emplace_back(Subscale{.key = std::move(key)});
    const Index n_items = std::ssize(scale.key.items);
    if (n_items < 3) scale.findings.push_back(too_few_items({{"n_items", n_items}}));
    try {
      if (n_items > 1) measure(fit, solution, factor, options.level, scale);
    } catch (const InputError& error) {
      scale.findings.push_back(no_reliability({{"reason", error.finding()}}));
    }
    for (Finding& finding : scale.findings) finding = in_whole(finding, scale.key.items);
  }
  result.unassigned = all_but(assigned, fit.sample.n_variables());
  return result;
}

}  // namespace

Subscales subscales(const Fit& fit, const SubscaleOptions& options) {
  return subscales_of(
      fit, {standardized(fit, fit.loadings()), map(fit.rotated.factor_correlations), has_general_factor(fit)},
      options);
}

Subscales subscales(const Fit& fit, const Matrix& schmid_leiman_loadings, const std::vector<Index>& reversed,
                    const SubscaleOptions& options) {
  const auto loadings = map(schmid_leiman_loadings);
  if (loadings.rows() != fit.sample.n_variables() || loadings.cols() != fit.n_factors() + 1)
    throw InputError(Kind::mismatch, "These are not the loadings of this fit's Schmid-Leiman solution.");
  const VectorXd keys = keys_of(loadings.rows(), reversed);
  return subscales_of(
      fit,
      {loadings.array().colwise() * keys.array(), MatrixXd::Identity(loadings.cols(), loadings.cols()), true},
      options);
}

}  // namespace efakit
