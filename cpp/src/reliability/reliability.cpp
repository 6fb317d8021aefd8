#include "efakit/reliability.hpp"

#include <cmath>
#include <optional>
#include <utility>

#include "reliability/keys.hpp"
#include "reliability/omega.hpp"
#include "reliability/ordinal_sum.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message omega_heywood{"heywood_case", Kind::heywood,
                                "In omega's one-factor fit the uniqueness of {names} is on its lower bound.",
                                "在计算 omega 的单因子模型中，{names} 的特殊方差达到下限。"};

double cronbach(Index n_items, double item_variances, double total_variance) {
  const auto count = static_cast<double>(n_items);
  return count / (count - 1) * (1 - (item_variances / total_variance));
}

/// The Pearson sample of ordinal items' answers. One that was stored has only what its R implies.
Sample answers_of(const Sample& sample, const OrdinalSum& sum) {
  const std::optional<DataView> rows = sample.data();
  if (!rows) return sum.answers();
  SampleOptions options = sample.options();
  options.method = Correlation::pearson;
  options.smooth = false;
  return Sample(*rows, std::move(options));
}

/// The weighted sum of all the items but one.
struct Rest {
  double covariance_with_item;
  double variance;
  double item_variances;
};

/// From scratch, for an item in far larger units than the rest: subtracting it would leave few digits.
Rest rest_without(const Sample& sample, VectorXd weights, Index item) {
  weights[item] = 0;
  weights /= weights.cwiseAbs().maxCoeff();
  const VectorXd covariances = covariances_with_sum(sample, weights);
  return {covariances[item], covariances.dot(weights), weights.squaredNorm()};
}

void add_item_statistics(const Sample& sample, const VectorXd& weights, Reliability& result) {
  const Index p = weights.size();
  const VectorXd with_total = covariances_with_sum(sample, weights);
  const double variance = with_total.dot(weights);
  const double item_variances = weights.squaredNorm();
  for (Index item = 0; item < p; ++item) {
    const double own = weights[item];
    Rest rest{with_total[item] - own, variance - (own * ((2 * with_total[item]) - own)),
              item_variances - (own * own)};
    if (rest.item_variances < 0.01 * item_variances) rest = rest_without(sample, weights, item);
    if (!(rest.variance > 1e-10 * rest.item_variances)) {
      throw InputError(Kind::undefined,
                       "Without {columns} the items cancel out: reverse those that are keyed in reverse.",
                       {item});
    }
    result.item_total.push_back(std::copysign(1, own) * rest.covariance_with_item / std::sqrt(rest.variance));
    if (p > 2) result.alpha_if_dropped.push_back(cronbach(p - 1, rest.item_variances, rest.variance));
  }
}

}  // namespace

Reliability reliability(const Sample& sample, const std::vector<Index>& reversed) {
  const Index p = sample.n_variables();
  if (p < 2) throw InputError(Kind::too_few_variables, "Reliability needs two or more items.");
  const VectorXd keys = keys_of(p, reversed);
  const KeyedSum sum(sample, keys);
  const Sample summed = sum.ordinal() ? answers_of(sample, *sum.ordinal()) : sample;
  const VectorXd weights = keys.cwiseProduct(item_scales(summed));
  const double standardized_variance = variance_of_sum(sample, keys);
  const auto count = static_cast<double>(p);

  Reliability result;
  result.alpha = cronbach(p, weights.squaredNorm(), variance_of_sum(summed, weights));
  result.alpha_standardized = cronbach(p, count, standardized_variance);
  result.mean_correlation = (standardized_variance - count) / (count * (count - 1));
  add_item_statistics(summed, weights, result);
  const Fit component = unrotated_fit(sample, 1, Method::pc);
  result.opposed = opposed_items(keys.cwiseProduct(map(component.loadings()).col(0)));
  result.findings = opposed_findings(result.opposed);
  if (p > 2) {
    const Fit model = omega_model(sample, 1);
    result.omega_total = sum.omega_total(model);
    result.heywood = model.extraction.heywood;
    if (!result.heywood.empty()) result.findings.push_back(omega_heywood({}, result.heywood));
  }
  return result;
}

}  // namespace efakit
