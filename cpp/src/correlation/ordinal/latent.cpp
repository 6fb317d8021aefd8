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

/// h_(k+1) = scales[k] t h_k - lags[k] h_(k-1)
struct Recurrence {
  Recurrence() : scales(LatentScale::most_terms), lags(scales.size()) {
    for (Index k = 0; k < scales.size(); ++k) {
      scales[k] = 1 / std::sqrt(static_cast<double>(k + 1));
      lags[k] = std::sqrt(static_cast<double>(k)) * scales[k];
    }
  }

  VectorXd scales;
  VectorXd lags;
};

}  // namespace

Index LatentScale::series_length(double rho) {
  return 2 * (2 + static_cast<Index>(-15 / std::log(std::abs(rho))));
}

// The integral of density h_k from t to infinity is density(t) h_(k-1)(t) / sqrt(k),
// and sqrt(k) h_k = t h_(k-1) - sqrt(k - 1) h_(k-2).
LatentScale::LatentScale(const Vector& counts, double reach) {
  const Index n_categories = std::ssize(counts);
  const VectorXd shares = map(counts) / map(counts).sum();
  thresholds = thresholds_of(shares);
  densities = thresholds.unaryExpr(&normal_density);
  const Index padded = (n_categories + Table::padding - 1) / Table::padding * Table::padding;
  static const Recurrence recurrence;
  const Index length = series_length(std::min(reach, series_limit));
  at_thresholds.resize(padded, length);
  for (Index first = 0; first < padded; first += Table::padding) {
    Cells limits = Cells::Zero();
    Cells current = Cells::Zero();
    for (Index t = std::max<Index>(first, 1); t < std::min(first + Table::padding, n_categories); ++t) {
      limits[t - first] = thresholds[t];
      current[t - first] = densities[t];
    }
    Cells before = Cells::Zero();
    for (Index k = 0; k < length; ++k) {
      Cells::Map(&at_thresholds(first, k)) = current;
      const Cells next = ((recurrence.scales[k] * limits) * current) - (recurrence.lags[k] * before);
      before = current;
      current = next;
    }
  }
  hermite.resize(padded, length);
  hermite.col(0).setZero();
  hermite.col(0).head(n_categories) = shares;
  for (Index k = 1; k < length; ++k) {
    // One past a column's end is the next column's first threshold, which is 0 as the last one would be.
    for (Index a = 0; a < padded; a += Table::padding) {
      const double* lower = &at_thresholds(a, k - 1);
      Cells::Map(&hermite(a, k)) = recurrence.scales[k - 1] * (Cells::Map(lower) - Cells::Map(lower + 1));
    }
  }
  const auto first_moments = hermite.col(1).head(n_categories);
  scores = first_moments.cwiseQuotient(shares);
  scores /= scores.dot(first_moments);
}

}  // namespace efakit
