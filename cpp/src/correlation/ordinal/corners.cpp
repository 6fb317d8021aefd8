// A cell's probability is its value at rho = 1, the overlap of its two intervals, less the alternating sum
// of its corners' discordances. Off the diagonal the overlap is exactly 0, so nothing large cancels.
#include "correlation/ordinal/corners.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "correlation/ordinal/normal.hpp"

namespace efakit {
namespace {

/// The crossings of two items' thresholds, each evaluated when first needed. A negative correlation
/// becomes a positive one by reflecting y.
class Corners {
 public:
  Corners(const LatentScale& x, const LatentScale& y, double rho)
      : x_(x.thresholds), y_(y.thresholds), rho_(rho), points_(x_.size() * y_.size()) {}

  [[nodiscard]] double direction() const { return rho_ > 0 ? 1 : -1; }

  const BivariatePoint& at(Index a, Index b) {
    static constexpr BivariatePoint edge{
        .exponent = -infinity, .discordance = 0, .density = 0, .density_slope = 0};
    if (std::isinf(x_[a]) || std::isinf(y_[b])) return edge;
    BivariatePoint& point = points_[a + (b * x_.size())];
    if (point.density == 0) point = bivariate_point(x_[a], direction() * y_[b], std::abs(rho_));
    return point;
  }

  [[nodiscard]] double overlap(Index a, Index b) const {
    const double lower = std::max(x_[a], rho_ > 0 ? y_[b] : -y_[b + 1]);
    const double upper = std::min(x_[a + 1], rho_ > 0 ? y_[b + 1] : -y_[b]);
    return lower < upper ? normal_interval(lower, upper) : 0;
  }

 private:
  const VectorXd& x_;
  const VectorXd& y_;
  double rho_;
  std::vector<BivariatePoint> points_;
};

/// Slopes by |rho|, to be multiplied by exp(exponent).
struct ScaledSlopes {
  double exponent = -infinity;
  Slopes slopes;

  void add(double count, const ScaledSlopes& cell) {
    const double largest = std::max(exponent, cell.exponent);
    const double kept = std::exp(exponent - largest);
    const double added = count * std::exp(cell.exponent - largest);
    exponent = largest;
    slopes = {.first = (kept * slopes.first) + (added * cell.slopes.first),
              .second = (kept * slopes.second) + (added * cell.slopes.second)};
  }
};

/// The probability is overlap + exp(largest) change. Its derivatives by |rho| have the same factor.
struct Cell {
  double overlap = 0;
  double largest = 0;
  double change = 0;
  double slope = 0;
  double curvature = 0;
};

Cell cell_at(Corners& corners, Index a, Index b) {
  const std::array points{corners.at(a, b), corners.at(a + 1, b), corners.at(a + 1, b + 1),
                          corners.at(a, b + 1)};
  const double largest = std::ranges::max(points, {}, &BivariatePoint::exponent).exponent;
  double change = 0;
  double slope = 0;
  double curvature = 0;
  double sign = corners.direction();
  for (const BivariatePoint& point : points) {
    const double weight = sign * std::exp(point.exponent - largest);
    change -= weight * point.discordance;
    slope += weight * point.density;
    curvature += weight * point.density_slope;
    sign = -sign;
  }
  return {.overlap = corners.overlap(a, b),
          .largest = largest,
          .change = change,
          .slope = slope,
          .curvature = curvature};
}

ScaledSlopes slopes_of_cell(Corners& corners, Index a, Index b) {
  const auto [overlap, largest, change, slope, curvature] = cell_at(corners, a, b);
  const double exponent = overlap > 0 ? largest : 0;
  const double scale = std::exp(exponent);
  const double probability = overlap + (scale * change);
  // A category too narrow for its thresholds to differ tells nothing.
  if (!(probability > 0)) return {.exponent = largest, .slopes = {}};
  const double first = slope / probability;
  return {.exponent = exponent,
          .slopes = {.first = first, .second = (curvature / probability) - (scale * first * first)}};
}

}  // namespace

Slopes slopes_by_corners(const In& counts, const LatentScale& x, const LatentScale& y, double rho) {
  Corners corners(x, y, rho);
  ScaledSlopes sum;
  for (Index b = 0; b < counts.cols(); ++b) {
    for (Index a = 0; a < counts.rows(); ++a) {
      if (counts(a, b) > 0) sum.add(counts(a, b), slopes_of_cell(corners, a, b));
    }
  }
  return {.first = corners.direction() * sum.slopes.first, .second = sum.slopes.second};
}

MatrixXd log_probabilities_by_corners(const In& counts, const LatentScale& x, const LatentScale& y,
                                      double rho) {
  Corners corners(x, y, rho);
  return MatrixXd::NullaryExpr(counts.rows(), counts.cols(), [&](Index a, Index b) {
    if (counts(a, b) == 0) return -infinity;
    const Cell cell = cell_at(corners, a, b);
    if (cell.overlap == 0) return cell.largest + std::log(std::max(cell.change, 0.0));
    return std::log(std::max(cell.overlap + (std::exp(cell.largest) * cell.change), 0.0));
  });
}

}  // namespace efakit
