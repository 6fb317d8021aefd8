#include "correlation/ordinal/small_table.hpp"

#include <cmath>
#include <numbers>

namespace efakit {
namespace {

constexpr Index most_levels = Table::padding;

/// A column for each of y's categories or thresholds, and a row for each of x's. The element after a column
/// stands for x's last threshold, and the one before it for no category, so both must be 0 where they are
/// read.
class Grid {
 public:
  [[nodiscard]] auto operator[](Index column) { return Cells::Map(at(column)); }
  /// Each element's difference from the next, or from the one before.
  [[nodiscard]] Cells rise(Index column) { return Cells::Map(at(column) + 1) - Cells::Map(at(column)); }
  [[nodiscard]] Cells fall(Index column) { return Cells::Map(at(column) - 1) - Cells::Map(at(column)); }

 private:
  double* at(Index column) { return values_.data() + (most_levels * (column + 1)); }

  Eigen::Array<double, most_levels*(most_levels + 3), 1> values_ = decltype(values_)::Zero();
};

}  // namespace

bool SmallTable::measure(const In& counts, const LatentScale& x, const LatentScale& y, double rho,
                         InfluenceForm form, Out scores) {
  const Index n_x = counts.rows();
  const Index n_y = counts.cols();
  if (n_x >= most_levels || n_y >= most_levels || std::abs(rho) > LatentScale::series_limit) return false;

  // By Mehler's formula: each cell's probability, and its derivatives by a threshold of x and by one of y.
  std::array<Cells, most_levels> inverse;
  std::array<Cells, most_levels> x_edge;
  std::array<Cells, most_levels> y_edge;
  const Index length = LatentScale::series_length(rho);
  std::array<Cells, LatentScale::most_terms> y_terms;
  std::array<Cells, LatentScale::most_terms> y_edge_terms;
  double power = 1;
  for (Index k = 0; k < length; ++k, power *= rho) {
    y_terms[k] = power * Cells::Map(&y.hermite(0, k));
    y_edge_terms[k] = power * Cells::Map(&y.at_thresholds(0, k));
  }
  Cells excess = Cells::Zero();
  for (Index b = 0; b < n_y; ++b) {
    Cells probability = Cells::Zero();
    Cells by_x = Cells::Zero();
    Cells by_y = Cells::Zero();
    for (Index k = length - 1; k >= 0; --k) {
      const Cells of_x = Cells::Map(x.hermite.data() + (most_levels * k));
      probability += y_terms[k][b] * of_x;
      by_x += y_terms[k][b] * Cells::Map(x.at_thresholds.data() + (most_levels * k));
      by_y += y_edge_terms[k][b] * of_x;
    }
    // 1 in an occupied cell, and 0 in an empty one.
    const Cells is_occupied = (Cells::Map(counts.col(b).data()) * 1e300 * 1e300).min(1.0);
    const Cells resolved = probability.max(LatentScale::least_probability);
    excess += is_occupied * (resolved - probability);
    inverse[b] = is_occupied / resolved;
    x_edge[b] = by_x;
    y_edge[b] = by_y;
  }
  if (excess.sum() > 0) return false;

  // The bivariate density where two thresholds cross, and its derivatives by rho and by each of them.
  Grid density;
  Grid by_correlation;
  Grid by_x_limit;
  Grid by_y_limit;
  Cells h = Cells::Zero();
  for (Index t = 1; t < n_x; ++t) h[t] = x.thresholds[t];
  const double steepness = 1 / std::sqrt((1 - rho) * (1 + rho));
  const Cells height =
      Cells::Map(x.at_thresholds.data()) * (steepness * std::numbers::inv_sqrtpi / std::numbers::sqrt2);
  for (Index u = 1; u < n_y; ++u) {
    const Cells of_y = (y.thresholds[u] - (rho * h)) * steepness;
    const Cells of_x = (h - (rho * y.thresholds[u])) * steepness;
    const Cells value = height * (-0.5 * of_y.square()).exp();
    density[u] = value;
    by_correlation[u] = value * (rho + (of_x * of_y)) * (steepness * steepness);
    by_x_limit[u] = -steepness * value * of_x;
    by_y_limit[u] = -steepness * value * of_y;
  }

  // Each cell's count over its probability, which only the exact form uses, and that times its score.
  Grid curved;
  Grid scored;
  Cells information = Cells::Zero();
  for (Index b = 0; b < n_y; ++b) {
    const Cells count = Cells::Map(counts.col(b).data());
    const Cells ratio = count * inverse[b];
    const Cells score = (density.rise(b + 1) - density.rise(b)) * inverse[b];
    scored[b] = ratio * score;
    if (form == InfluenceForm::exact) curved[b] = ratio;
    information +=
        (count * score.square()) - (curved[b] * (by_correlation.rise(b + 1) - by_correlation.rise(b)));
    for (Index a = 0; a < n_x; ++a) scores(a, b) = score[a];
  }
  by_rho = information.sum();
  by_threshold[0].setZero();
  for (Index b = 0; b < n_y; ++b) {
    by_threshold[0] += (scored.fall(b) * x_edge[b]) - (curved.fall(b) * (by_x_limit[b + 1] - by_x_limit[b]));
    if (b == 0) continue;
    by_threshold[1][b] =
        (((scored[b - 1] - scored[b]) * y_edge[b]) - ((curved[b - 1] - curved[b]) * by_y_limit.rise(b)))
            .sum();
  }
  return true;
}

}  // namespace efakit
