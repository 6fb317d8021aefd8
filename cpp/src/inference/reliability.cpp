#include "efakit/reliability.hpp"

#include <cmath>

#include "inference/keys.hpp"
#include "linalg/products.hpp"
#include "sample/inverse.hpp"

namespace efakit {
namespace {

double cronbach(Index n_items, double item_variances, double total_variance) {
  const auto count = static_cast<double>(n_items);
  return count / (count - 1) * (1 - (item_variances / total_variance));
}

/// The items' standard deviations, up to a common factor. Ordinal and rank correlations do not go with them.
VectorXd item_scales(const Sample& sample) {
  if (sample.summary().method != Correlation::pearson) return VectorXd::Ones(sample.n_variables());
  return map(sample.std_dev()) / map(sample.std_dev()).maxCoeff();
}

void add_item_statistics(const Sample& sample, const VectorXd& weights, Reliability& result) {
  const Index p = weights.size();
  const VectorXd with_total = multiply(sample.corr(), weights);
  for (Index item = 0; item < p; ++item) {
    VectorXd others = weights;
    others[item] = 0;
    const auto correlations = map(sample.corr()).col(item);
    VectorXd with_others = with_total - (weights[item] * correlations);
    if (others.cwiseAbs().maxCoeff() < 1e-3) {
      // Subtracting an item in far larger units than the rest has left few digits.
      others /= others.cwiseAbs().maxCoeff();
      with_others = multiply(sample.corr(), others);
    }
    const double variance = with_others.dot(others);
    if (!(variance > 1e-10 * others.squaredNorm())) {
      throw InputError("Without {columns} the items cancel out: reverse those that are keyed in reverse.",
                       {item});
    }
    result.item_total.push_back(std::copysign(1, weights[item]) * with_others[item] / std::sqrt(variance));
    if (p > 2) result.alpha_if_dropped.push_back(cronbach(p - 1, others.squaredNorm(), variance));
  }
}

Fit one_factor(const Sample& sample, Method method) {
  FitOptions options;
  options.method = method;
  options.rotation.method = RotationMethod::none;
  return fit(sample, 1, options);
}

}  // namespace

Reliability reliability(const Sample& sample, const std::vector<Index>& reversed) {
  const Index p = sample.n_variables();
  if (p < 2) throw InputError("Reliability needs two or more items.");
  const VectorXd keys = keys_of(p, reversed);
  const VectorXd weights = keys.cwiseProduct(item_scales(sample));
  const double standardized_variance = variance_of_sum(sample, keys);
  const auto count = static_cast<double>(p);

  Reliability result;
  result.alpha = cronbach(p, weights.squaredNorm(), variance_of_sum(sample, weights));
  result.alpha_standardized = cronbach(p, count, standardized_variance);
  result.mean_correlation = (standardized_variance - count) / (count * (count - 1));
  add_item_statistics(sample, weights, result);
  const Fit component = one_factor(sample, Method::pc);
  result.opposed = opposed_items(keys.cwiseProduct(map(component.loadings()).col(0)));
  if (p > 2) {
    // Reversing items leaves the uniquenesses alone. Least squares needs no inverse.
    const Fit model = one_factor(sample, try_invert(sample) ? Method::ml : Method::uls);
    result.omega_total = 1 - (map(model.uniquenesses()).sum() / standardized_variance);
    result.heywood = model.extraction.heywood;
  }
  return result;
}

}  // namespace efakit
