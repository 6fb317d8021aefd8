#include "correlation/ordinal/polyserial.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "correlation/ordinal/maximize.hpp"
#include "correlation/ordinal/normal.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Index rows_at_once = 8;
using RowBatch = Eigen::Array<double, rows_at_once, 1>;

/// Observations of one category. Unused places have weight 0.
struct Batch {
  Index category = 0;
  RowBatch z = RowBatch::Zero();
  RowBatch weights = RowBatch::Zero();
};

/// Empty if either column is constant on the rows that have both.
std::vector<Batch> batches_of(const Coding& item, const Coding& continuous, const Vector& z,
                              const Vector& weights) {
  std::vector<Batch> batches;
  batches.reserve((item.codes.size() / rows_at_once) + item.n_levels());
  std::array<Index, max_categories> open{};
  std::array<Index, max_categories> seen{};
  Code lowest = continuous.missing();
  Code highest = 0;
  for (std::size_t i = 0; i < item.codes.size(); ++i) {
    const Code category = item.codes[i];
    const Code level = continuous.codes[i];
    if (category == item.missing() || level == continuous.missing()) continue;
    const Index place = seen[category]++ % rows_at_once;
    if (place == 0) {
      open[category] = std::ssize(batches);
      batches.push_back({.category = category});
    }
    batches[open[category]].z[place] = z[level];
    batches[open[category]].weights[place] = weights.empty() ? 1 : weights[i];
    lowest = std::min(lowest, level);
    highest = std::max(highest, level);
  }
  if (lowest >= highest || std::ranges::count(seen, 0) > max_categories - 2) batches.clear();
  return batches;
}

/// P(category | z) = sum_k rho^k hermite(category, k) h_k(z), at one rho.
class Series {
 public:
  Series(const LatentScale& scale, double rho)
      : hermite_(scale.hermite), terms_(LatentScale::series_length(rho)) {
    // In terms of He_k = sqrt(k!) h_k, whose recurrence needs no roots.
    Term term{.value = 1, .slope = 0, .curvature = 0};
    for (std::size_t k = 0; k < terms_.size(); ++k) {
      terms_[k] = term;
      const double shrink = 1 / std::sqrt(static_cast<double>(k + 1));
      term = {.value = shrink * rho * term.value,
              .slope = shrink * ((rho * term.slope) + term.value),
              .curvature = shrink * ((rho * term.curvature) + (2 * term.slope))};
    }
  }

  /// Empty if the truncation error, which grows like exp(z^2 / 4), could matter.
  [[nodiscard]] std::optional<Slopes> slopes_of(const Batch& batch) const {
    if (batch.z.abs().maxCoeff() > 4) return {};
    RowBatch value = RowBatch::Zero();
    RowBatch slope = RowBatch::Zero();
    RowBatch curvature = RowBatch::Zero();
    RowBatch even = RowBatch::Ones();
    RowBatch odd = batch.z;
    // Two terms a turn, so that each polynomial can overwrite the one before last.
    for (Index k = 0; k + 1 < std::ssize(terms_); k += 2) {
      const RowBatch first = hermite_(batch.category, k) * even;
      const RowBatch second = hermite_(batch.category, k + 1) * odd;
      value += (terms_[k].value * first) + (terms_[k + 1].value * second);
      slope += (terms_[k].slope * first) + (terms_[k + 1].slope * second);
      curvature += (terms_[k].curvature * first) + (terms_[k + 1].curvature * second);
      even = (batch.z * odd) - (static_cast<double>(k + 1) * even);
      odd = (batch.z * even) - (static_cast<double>(k + 2) * odd);
    }
    if (value.minCoeff() < 1e-3) return {};
    const RowBatch first = slope / value;
    return Slopes{.first = (batch.weights * first).sum(),
                  .second = (batch.weights * ((curvature / value) - first.square())).sum()};
  }

 private:
  struct Term {
    double value;
    double slope;
    double curvature;
  };
  const MatrixXd& hermite_;
  std::vector<Term> terms_;
};

Slopes slopes_at(const std::vector<Batch>& batches, const LatentScale& scale, double rho) {
  checkpoint();
  std::optional<Series> series;
  if (std::abs(rho) <= LatentScale::series_limit) series.emplace(scale, rho);
  Slopes sum;
  const auto add = [&](double weight, const Slopes& slopes) {
    sum.first += weight * slopes.first;
    sum.second += weight * slopes.second;
  };
  for (const Batch& batch : batches) {
    if (const auto slopes = series ? series->slopes_of(batch) : std::nullopt) {
      add(1, *slopes);
      continue;
    }
    for (Index i = 0; i < rows_at_once && batch.weights[i] > 0; ++i) {
      add(batch.weights[i], polyserial_row(&scale.thresholds[batch.category], batch.z[i], rho).slopes);
    }
  }
  return sum;
}

}  // namespace

PolyserialRow polyserial_row(const double* limits, double z, double rho) {
  constexpr double far_tail = 5;
  const double variance = (1 - rho) * (1 + rho);
  const double scale = 1 / std::sqrt(variance);
  const std::array u{(limits[0] - (rho * z)) * scale, (limits[1] - (rho * z)) * scale};
  // Far out, the densities and the probability are all divided by the density at the nearer limit.
  const double near = std::max(u[0], -u[1]);
  const double far = std::max(-u[0], u[1]);
  const auto density = [&](double at) {
    return near > far_tail ? std::exp((near - at) * (near + at) / 2) : normal_density(at);
  };
  const double probability =
      near > far_tail ? mills_ratio(near) - (density(far) * mills_ratio(far)) : normal_interval(u[0], u[1]);
  if (!(probability > 0)) return {};
  PolyserialRow row;
  Slopes& slopes = row.slopes;
  for (const int side : {0, 1}) {
    if (std::isinf(limits[side])) continue;
    const double du = ((limits[side] * rho) - z) * scale / variance;
    const double d2u = ((limits[side] * scale) + (3 * rho * du)) / variance;
    const double weight = (side == 0 ? -1 : 1) * density(u[side]) / probability;
    row.limits[side] = {.u = u[side], .du = du, .hazard = weight};
    slopes.first += weight * du;
    slopes.second += weight * (d2u - (u[side] * du * du));
  }
  slopes.second -= slopes.first * slopes.first;
  return row;
}

double polyserial(const Coding& item, const LatentScale& scale, const Coding& continuous, const Vector& z,
                  const Vector& weights) {
  const std::vector<Batch> batches = batches_of(item, continuous, z, weights);
  if (batches.empty()) return not_a_number;
  double total = 0;
  double products = 0;
  for (const Batch& batch : batches) {
    total += batch.weights.sum();
    products += (batch.weights * batch.z).sum() * scale.scores[batch.category];
  }
  return maximize_over_correlation([&](double rho) { return slopes_at(batches, scale, rho); },
                                   products / total);
}

}  // namespace efakit
