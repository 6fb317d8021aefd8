#include "correlation/ordinal/latent.hpp"

#include <algorithm>
#include <cmath>

#include "correlation/ordinal/normal.hpp"
#include "correlation/ordinal/table.hpp"

namespace efakit {
namespace {

VectorXd thresholds_of(const VectorXd& shares) {
  constexpr double least_share = 1e-300;
  const Index n_categories = shares.size();
  VectorXd thresholds(n_categories + 1);
  thresholds[0] = -infinity;
  thresholds[n_categories] = infinity;
  for (Index a = 1; a < n_categories; ++a) {
    const double below = std::max(shares.head(a).sum(), least_share);
    const double above = std::max(shares.tail(n_categories - a).sum(), least_share);
    thresholds[a] = below < above ? normal_quantile(below) : -normal_quantile(above);
  }
  return thresholds;
}

}  // namespace

Index LatentScale::series_length(double rho) {
  return 2 * (2 + static_cast<Index>(-15 / std::log(std::abs(rho))));
}

// The integral of density h_k from t to infinity is density(t) h_(k-1)(t) / sqrt(k),
// and sqrt(k) h_k = t h_(k-1) - sqrt(k - 1) h_(k-2).
LatentScale::LatentScale(const Vector& counts) {
  const Index n_categories = std::ssize(counts);
  const VectorXd shares = map(counts) / map(counts).sum();
  thresholds = thresholds_of(shares);
  densities = thresholds.unaryExpr(&normal_density);
  const Index padded = (n_categories + Table::padding - 1) / Table::padding * Table::padding;
  hermite.setZero(padded, series_length(series_limit));
  hermite.col(0).head(n_categories) = shares;

  VectorXd before = VectorXd::Zero(n_categories);
  VectorXd current = densities.head(n_categories);
  for (Index k = 1; k < hermite.cols(); ++k) {
    const double scale = 1 / std::sqrt(static_cast<double>(k));
    for (Index a = 1; a < n_categories; ++a) {
      const double tail = current[a] * scale;
      hermite(a - 1, k) -= tail;
      hermite(a, k) = tail;
      current[a] = (thresholds[a] * tail) - (before[a] * scale);
      before[a] = tail * static_cast<double>(k);
    }
  }
  const auto first_moments = hermite.col(1).head(n_categories);
  scores = first_moments.cwiseQuotient(shares);
  scores /= scores.dot(first_moments);
}

}  // namespace efakit
