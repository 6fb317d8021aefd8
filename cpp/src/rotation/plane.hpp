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

/// A quarter of the angle of the point (x, y), by bisecting it twice.
template <class Real>
EIGEN_ALWAYS_INLINE Angle<Real> quarter_angle(Real x, Real y, Turning<Real> turning) {
  using namespace lanewise;
  if constexpr (is_single_problem<Real>) {
    // With t = y / x, tan(atan(t) / 8) is t / (8 + 21 t^2 / 8) to within t^4 / 11 of itself, and one division
    // is far quicker than three square roots. Under the floor, x^4 would underflow.
    if (abs(y) < (turning.is_exact ? 2e-4 : 0.5) * x && x > 1e-70) {
      const double rise = ((1 + turning.excess) * x) * y;
      const double run = (8 * x * x) + (2.625 * y * y);
      const double scale = 1 / ((run * run) + (rise * rise));
      return {.cosine = 1 - ((2 * rise * rise) * scale), .sine = (2 * rise * run) * scale};
    }
  }
  const Real radius = sqrt((x * x) + (y * y));
  const Real half_x = select(x > 0, x + radius, abs(y));
  const Real half_y = select(x > 0, y, select(y < 0, x - radius, radius - x));
  const Real quarter_x = half_x + sqrt((half_x * half_x) + (half_y * half_y));
  const Real most = 0.1 * quarter_x;
  const Real quarter_y = half_y + min(max(turning.excess * half_y, -most), most);
  const Real inverse_length = 1 / sqrt((quarter_x * quarter_x) + (quarter_y * quarter_y));
  return {.cosine = quarter_x * inverse_length, .sine = quarter_y * inverse_length};
}

/// Sums over the rows (x, y), with u = x^2 - y^2 and w = x y.
template <class T>
struct PlaneSums {
  Lanes<T> u = 0;
  Lanes<T> w = 0;
  Lanes<T> uu = 0;
  Lanes<T> ww = 0;
  Lanes<T> uw = 0;

  EIGEN_ALWAYS_INLINE void add(Lanes<T> x, Lanes<T> y) {
    hold_in_register(x);
    hold_in_register(y);
    const Lanes<T> difference = (x + y) * (x - y);
    const Lanes<T> product = x * y;
    u += difference;
    w += product;
    uu = mul_add(difference, difference, uu);
    ww = mul_add(product, product, ww);
    uw = mul_add(difference, product, uw);
  }
};

/// The rotation of two columns that maximises the orthomax criterion, or near it. With
/// z = x + iy for each row, four times its angle is that of sum(z^4) - kappa sum(z^2)^2 (Nevels 1986).
template <class Real, class T>
EIGEN_ALWAYS_INLINE Angle<Real> best_angle(const Lanes<T>* first, const Lanes<T>* second, Index length,
                                           Real kappa, Turning<Real> turning) {
  using namespace lanewise;
  // Two sets of sums hide the latency of the additions.
  PlaneSums<T> even;
  PlaneSums<T> odd;
  Index i = 0;
  for (; i + 1 < length; i += 2) {
    even.add(first[i], second[i]);
    odd.add(first[i + 1], second[i + 1]);
  }
  if (i < length) even.add(first[i], second[i]);
  const Real u = total_of<Real>(even.u + odd.u);
  const Real v = 2 * total_of<Real>(even.w + odd.w);
  const Real uu = total_of<Real>(even.uu + odd.uu);
  const Real vv = 4 * total_of<Real>(even.ww + odd.ww);
  const Real real = uu - vv - (kappa * (u - v) * (u + v));
  const Real imaginary = (4 * total_of<Real>(even.uw + odd.uw)) - (2 * kappa * u * v);
  // Where the criterion is flat in this plane, the angle would be rounding noise. Both parts are sums of
  // terms no larger than uu + vv. Doubles allow for 64 roundings, and floats, which only scout, for 4. The
  // floor keeps their squares normal.
  constexpr bool is_rough = std::is_same_v<T, float>;
  const Real noise = ((is_rough ? 4 : 64) * epsilon_of<Lanes<T>> * (uu + vv)) + (is_rough ? 1e-17 : 1e-140);
  const MaskOf<Real> is_flat = abs(imaginary) <= noise && real >= -noise;
  if constexpr (is_single_problem<Real>) {
    // A branch keeps the test off the path of the result.
    return is_flat ? Angle<Real>() : quarter_angle(real, imaginary, turning);
  } else {
    return quarter_angle(select(is_flat, 1, real), select(is_flat, 0, imaginary), turning);
  }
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
