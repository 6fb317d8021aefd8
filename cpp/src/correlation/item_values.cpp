#include "correlation/item_values.hpp"

#include <algorithm>
#include <cmath>

#include "correlation/ordinal/latent.hpp"
#include "correlation/ordinal/normal.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

ItemValues values_of(const Categories& categories, ItemCoding coding) {
  if (categories.values.empty()) return {};
  const Index count = std::ssize(categories.values);
  VectorXd edges(count + 1);
  edges << -infinity, map(categories.thresholds), infinity;
  Vector shares(categories.values.size());
  // Answers may be in any units.
  VectorXd values = map(categories.values) / map(categories.values).cwiseAbs().maxCoeff();
  for (Index a = 0; a < count; ++a) {
    // A category of next to no weight can be too narrow for its thresholds to differ.
    shares[a] = std::max(normal_interval(edges[a], edges[a + 1]), 1e-300);
    const double mean = (normal_density(edges[a]) - normal_density(edges[a + 1])) / shares[a];
    if (coding == ItemCoding::latent_means) values[a] = std::clamp(mean, edges[a], edges[a + 1]);
  }
  values.array() -= values.dot(map(shares));
  values /= std::sqrt(values.cwiseAbs2().dot(map(shares)));
  const VectorXd hermite = cross(LatentScale(shares).hermite.topRows(count), values);
  return {
      .thresholds = categories.thresholds, .standardized = values, .hermite = hermite, .slope = hermite[1]};
}

/// Mehler's formula: the sum over k > 0 of rho^k a_k b_k.
double by_series(const ItemValues& x, const ItemValues& y, double rho) {
  double sum = 0;
  for (Index k = LatentScale::series_length(rho) - 1; k > 0; --k)
    sum = rho * (sum + (x.hermite[k] * y.hermite[k]));
  return sum;
}

/// A step function is a sum of indicators of Z > threshold, each pair of which covaries by
/// P(X < min(h, k)) P(Y > max(h, k)) less their discordance. A negative rho reflects y.
double by_steps(const ItemValues& x, const ItemValues& y, double rho) {
  const double sign = std::copysign(1, rho);
  double sum = 0;
  for (Index a = 0; a < std::ssize(x.thresholds); ++a) {
    for (Index b = 0; b < std::ssize(y.thresholds); ++b) {
      const double h = x.thresholds[a];
      const double k = sign * y.thresholds[b];
      double covariance =
          normal_interval(-infinity, std::min(h, k)) * normal_interval(std::max(h, k), infinity);
      if (std::abs(rho) < 1) {
        const BivariatePoint point = bivariate_point(h, k, std::abs(rho));
        covariance -= point.discordance * std::exp(point.exponent);
      }
      sum += covariance * (x.standardized[a + 1] - x.standardized[a]) *
             (y.standardized[b + 1] - y.standardized[b]);
    }
  }
  return sign * sum;
}

double correlation_of(const ItemValues& x, const ItemValues& y, double rho) {
  if (x.thresholds.empty() || y.thresholds.empty()) return rho * x.slope * y.slope;
  return std::abs(rho) <= LatentScale::series_limit ? by_series(x, y, rho) : by_steps(x, y, rho);
}

}  // namespace

std::vector<ItemValues> item_values(const Sample& sample, ItemCoding coding) {
  std::vector<ItemValues> items;
  for (const Categories& categories : sample.summary().categories)
    items.push_back(values_of(categories, coding));
  return items;
}

MatrixXd implied_correlations(const std::vector<ItemValues>& items, In latent) {
  const Index p = latent.cols();
  const auto size = static_cast<double>(latent.size());
  require_memory(size, "the items' correlations");
  MatrixXd implied(p, p);
  parallel_for(p, worker_count(p, 300 * size), [&](Index j, int /*worker*/) {
    implied(j, j) = latent(j, j) >= 1 ? 1 : correlation_of(items[j], items[j], latent(j, j));
    for (Index i = j + 1; i < p; ++i)
      implied(i, j) = std::clamp(correlation_of(items[i], items[j], latent(i, j)), -1.0, 1.0);
  });
  mirror_lower(implied);
  return implied;
}

}  // namespace efakit
