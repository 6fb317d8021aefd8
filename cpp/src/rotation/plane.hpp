// One plane rotation of two columns of loadings, laid out as in layout.hpp. These are inline because they are
// short.
#pragma once

#include <cmath>

#include "kernels/registers.hpp"
#include "rotation/layout.hpp"

namespace efakit::rotation {

template <class Real>
struct Angle {
  Real cosine = 1;
  Real sine = 0;
};

/// How far to turn, given the best angle.
template <class Real>
struct Turning {
  /// The tangent is lengthened by this share of itself, but by no more than about 0.1.
  Real excess = 0;
  /// Otherwise it may fall short by 0.5%, and by less the smaller it is.
  bool is_exact = true;
};

/// A quarter of the angle of the point (x, y). Lanes that are `ignored` get any angle.
template <class Real>
EIGEN_ALWAYS_INLINE Angle<Real> quarter_angle(Real x, Real y, Turning<Real> turning, MaskOf<Real> ignored) {
  // With t = y / x, tan(atan(t) / 8) is t / (8 + 21 t^2 / 8) to within t^4 / 11 of itself, and one division
  // is far quicker than three square roots. Beyond this range, x^4 would underflow or overflow.
  constexpr double range = std::is_same_v<typename Real::Scalar, float> ? 1e8 : 1e70;
  const MaskOf<Real> is_small = abs(y) < (turning.is_exact ? 2e-4 : 0.5) * x && x > 1 / range && x < range;
  const Real rise = ((1 + turning.excess) * x) * y;
  const Real run = (8 * x * x) + (2.625 * y * y);
  const Real scale = 1 / ((run * run) + (rise * rise));
  const Angle<Real> rational{.cosine = 1 - ((2 * rise * rise) * scale), .sine = (2 * rise * run) * scale};
  if (all(is_small || ignored)) return rational;

  // Otherwise the angle is bisected twice.
  const Real radius = sqrt((x * x) + (y * y));
  const Real half_x = select(x > 0, x + radius, abs(y));
  const Real half_y = select(x > 0, y, select(y < 0, x - radius, radius - x));
  const Real quarter_x = half_x + sqrt((half_x * half_x) + (half_y * half_y));
  const Real most = 0.1 * quarter_x;
  const Real quarter_y = half_y + min(max(turning.excess * half_y, -most), most);
  const Real inverse_length = 1 / sqrt((quarter_x * quarter_x) + (quarter_y * quarter_y));
  return {.cosine = select(is_small, rational.cosine, quarter_x * inverse_length),
          .sine = select(is_small, rational.sine, quarter_y * inverse_length)};
}

/// Sums over the rows (x, y), with u = x^2 - y^2 and w = x y.
template <class Real>
struct PlaneSums {
  Real u;
  Real w;
  Real uu;
  Real ww;
  Real uw;

  EIGEN_ALWAYS_INLINE void add(Real x, Real y) {
    hold_in_register(x);
    hold_in_register(y);
    const Real difference = (x + y) * (x - y);
    const Real product = x * y;
    u += difference;
    w += product;
    uu = mul_add(difference, difference, uu);
    ww = mul_add(product, product, ww);
    uw = mul_add(difference, product, uw);
  }
};

template <class Real>
EIGEN_ALWAYS_INLINE PlaneSums<Real> plane_sums(const Real* first, const Real* second, Index length) {
  // Two sets of sums hide the latency of the additions.
  PlaneSums<Real> even{0, 0, 0, 0, 0};
  PlaneSums<Real> odd = even;
  Index i = 0;
  for (; i + 1 < length; i += 2) {
    even.add(first[i], second[i]);
    odd.add(first[i + 1], second[i + 1]);
  }
  if (i < length) even.add(first[i], second[i]);
  return {even.u + odd.u, even.w + odd.w, even.uu + odd.uu, even.ww + odd.ww, even.uw + odd.uw};
}

/// The rotation of two columns that maximises the orthomax criterion, or near it. With
/// z = x + iy for each row, four times its angle is that of sum(z^4) - kappa sum(z^2)^2 (Nevels 1986).
template <class Real>
EIGEN_ALWAYS_INLINE Angle<Real> best_angle(const PlaneSums<Real>& sums, Real kappa, Turning<Real> turning) {
  const Real v = sums.w + sums.w;
  const Real vv = 4 * sums.ww;
  const Real real = sums.uu - vv - (kappa * (sums.u - v) * (sums.u + v));
  const Real imaginary = (4 * sums.uw) - (2 * kappa * sums.u * v);
  // Where the criterion is flat in this plane, the angle would be rounding noise. Both parts are sums of
  // terms no larger than uu + vv. Doubles allow for 64 roundings, and floats, which only scout, for 4. The
  // floor keeps their squares normal.
  using T = typename Real::Scalar;
  constexpr bool is_rough = std::is_same_v<T, float>;
  const Real noise =
      ((is_rough ? 4 : 64) * epsilon_of<Lanes<T>> * (sums.uu + vv)) + (is_rough ? 1e-17 : 1e-140);
  const MaskOf<Real> is_flat = abs(imaginary) <= noise && real >= -noise;
  const Angle<Real> angle = quarter_angle(real, imaginary, turning, is_flat);
  return {.cosine = select(is_flat, 1, angle.cosine), .sine = select(is_flat, 0, angle.sine)};
}

/// (x, y) becomes (x cos + y sin, y cos - x sin): a Givens rotation.
template <class Element, class Real>
EIGEN_ALWAYS_INLINE void rotate_plane(Element* first, Element* second, Index length, Angle<Real> angle) {
  using namespace lanewise;
  const Element cosine = angle.cosine;
  const Element sine = angle.sine;
  const Element minus_sine = -sine;
  for (Index i = 0; i < length; ++i) {
    Element x = first[i];
    Element y = second[i];
    hold_in_register(x);
    hold_in_register(y);
    first[i] = mul_add(sine, y, cosine * x);
    second[i] = mul_add(minus_sine, x, cosine * y);
  }
}

}  // namespace efakit::rotation
