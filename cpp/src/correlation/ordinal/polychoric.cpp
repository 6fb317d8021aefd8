#include "correlation/ordinal/polychoric.hpp"

#include <array>
#include <cmath>
#include <optional>

#include "correlation/ordinal/corners.hpp"
#include "correlation/ordinal/empty_cells.hpp"
#include "correlation/ordinal/maximize.hpp"

namespace efakit {
namespace {

/// The series has an absolute error, which each cell magnifies by its share over its probability.
constexpr double most_magnification = 1e4;
constexpr double nearly_one = 1 - 1e-12;

/// Sums every cell's series and its two derivatives. Empty if that is not accurate.
std::optional<Slopes> slopes_by_series(const In& counts, double total, const LatentScale& x,
                                       const LatentScale& y, double rho) {
  const Index length = LatentScale::series_length(rho);
  // rho^k, and its first and second derivatives.
  std::array<std::array<double, 3>, LatentScale::most_terms> powers;
  std::array<double, 3> power{1, 0, 0};
  for (Index k = 0; k < length; ++k) {
    powers[k] = power;
    const auto next = static_cast<double>(k + 1);
    power = {rho * power[0], next * power[0], next * power[1]};
  }
  Cells first = Cells::Zero();
  Cells second = Cells::Zero();
  Cells magnification = Cells::Zero();
  for (Index b = 0; b < counts.cols(); ++b) {
    for (Index a = 0; a < counts.rows(); a += Table::padding) {
      Cells value = Cells::Zero();
      Cells slope = Cells::Zero();
      Cells curvature = Cells::Zero();
      for (Index k = length - 1; k >= 0; --k) {
        const Cells term = y.hermite(b, k) * Cells::Map(&x.hermite(a, k));
        value += powers[k][0] * term;
        slope += powers[k][1] * term;
        curvature += powers[k][2] * term;
      }
      const Cells inverse = value.max(1e-100).inverse();
      const Cells ratio = Cells::Map(counts.col(b).data() + a) * inverse;
      first += ratio * slope;
      second += ratio * (curvature - (slope.square() * inverse));
      magnification += ratio;
    }
  }
  if (std::abs(rho) > LatentScale::weak_correlation && magnification.sum() > most_magnification * total)
    return {};
  return Slopes{.first = first.sum(), .second = second.sum()};
}

}  // namespace

double polychoric(Table& table, const LatentScale& x, const LatentScale& y) {
  const In counts = table.counts();
  const TableShape shape = shape_of(counts);
  if (shape.rising && shape.falling) return not_a_number;
  if (shape.needs_correction) {
    correct_for_continuity(table.cells());
  } else if (shape.rising || shape.falling) {
    // Thresholds that also rest on other rows can keep even such an estimate inside.
    const double end = shape.rising ? 1 : -1;
    if (end * slopes_by_corners(counts, x, y, end * nearly_one).first >= 0) return end;
  }

  double total = 0;
  double products = 0;
  for (Index b = 0; b < counts.cols(); ++b) {
    total += counts.col(b).sum();
    products += counts.col(b).dot(x.scores) * y.scores[b];
  }
  const auto slopes_at = [&](double rho) {
    if (std::abs(rho) <= LatentScale::series_limit) {
      if (const auto slopes = slopes_by_series(counts, total, x, y, rho)) return *slopes;
    }
    return slopes_by_corners(counts, x, y, rho);
  };
  return maximize_over_correlation(slopes_at, products / total);
}

}  // namespace efakit
