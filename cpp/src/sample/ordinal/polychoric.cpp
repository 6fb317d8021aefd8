#include "sample/ordinal/polychoric.hpp"

#include <cmath>
#include <optional>

#include "linalg/packet.hpp"
#include "sample/ordinal/corners.hpp"
#include "sample/ordinal/maximize.hpp"

namespace efakit {
namespace {

using namespace simd;
static_assert(Table::padding % width == 0);

/// Under this size of correlation, no cell's series cancels.
constexpr double weak_correlation = 0.1;
/// The series has an absolute error, which each cell magnifies by its share over its probability.
constexpr double most_magnification = 1e4;
constexpr double nearly_one = 1 - 1e-12;

/// Sums every cell's series and its two derivatives by Horner's rule. Empty if that is not accurate.
std::optional<Slopes> slopes_by_series(In counts, double total, const LatentScale& x, const LatentScale& y,
                                       double rho) {
  const Index length = LatentScale::series_length(rho);
  const Packet zero = pset1<Packet>(0);
  const Packet r = pset1<Packet>(rho);
  Packet first = zero;
  Packet second = zero;
  Packet magnification = zero;
  for (Index b = 0; b < counts.cols(); ++b) {
    for (Index a = 0; a < counts.rows(); a += width) {
      Packet value = zero;
      Packet slope = zero;
      Packet half_curvature = zero;
      for (Index k = length - 1; k >= 0; --k) {
        half_curvature = pmadd(half_curvature, r, slope);
        slope = pmadd(slope, r, value);
        value = pmadd(value, r, pmul(ploadu<Packet>(&x.hermite(a, k)), pset1<Packet>(y.hermite(b, k))));
      }
      const Packet inverse = pdiv(pset1<Packet>(1), pmax(value, pset1<Packet>(1e-100)));
      const Packet ratio = pmul(ploadu<Packet>(counts.col(b).data() + a), inverse);
      first = pmadd(ratio, slope, first);
      second =
          pmadd(ratio, psub(padd(half_curvature, half_curvature), pmul(pmul(slope, slope), inverse)), second);
      magnification = padd(magnification, ratio);
    }
  }
  if (std::abs(rho) > weak_correlation && predux(magnification) > most_magnification * total) return {};
  return Slopes{.first = predux(first), .second = predux(second)};
}

/// Whether no two observations are ordered one way by x and the other way by `direction` times y.
bool is_monotone(In counts, int direction) {
  Index reached = 0;
  for (Index step = 0; step < counts.cols(); ++step) {
    const Index b = direction > 0 ? step : counts.cols() - 1 - step;
    for (Index a = 0; a < counts.rows(); ++a) {
      if (counts(a, b) == 0) continue;
      if (a < reached) return false;
      reached = a;
    }
  }
  return true;
}

}  // namespace

double polychoric(const Table& table, const LatentScale& x, const LatentScale& y) {
  const In counts = table.counts();
  const bool rising = is_monotone(counts, 1);
  const bool falling = is_monotone(counts, -1);
  if (rising && falling) return not_a_number;
  if (rising && slopes_by_corners(counts, x, y, nearly_one).first >= 0) return 1;
  if (falling && slopes_by_corners(counts, x, y, -nearly_one).first <= 0) return -1;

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
