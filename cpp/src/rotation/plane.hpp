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

/// A quarter of the angle of the point (x, y), by bisecting it twice. Its tangent is then lengthened by
/// `excess` of itself, but by no more than 0.1.
template <class Real>
EIGEN_ALWAYS_INLINE Angle<Real> quarter_angle(Real x, Real y, Real excess) {
  using namespace lanewise;
  if constexpr (is_single_problem<Real>) {
    if (abs(y) < 4e-3 * x) {
      // The series of sin(atan(t) / 4) in t = y / x is far quicker than three square roots. The first term
      // that it leaves out is about t^6 / 7 of the sine, which at t = 4e-3 is under 3 epsilon.
      const double t = y / x;
      const double t2 = t * t;
      const double sine = (1 + excess) * t * (0.25 + (t2 * ((-11.0 / 128) + (t2 * (431.0 / 8192)))));
      const double s2 = sine * sine;
      return {.cosine = 1 - (s2 * (0.5 + (0.125 * s2))), .sine = sine};
    }
  }
  const Real radius = sqrt((x * x) + (y * y));
  const Real half_x = select(x > 0, x + radius, abs(y));
  const Real half_y = select(x > 0, y, select(y < 0, x - radius, radius - x));
  const Real quarter_x = half_x + sqrt((half_x * half_x) + (half_y * half_y));
  const Real most = 0.1 * quarter_x;
  const Real quarter_y = half_y + min(max(excess * half_y, -most), most);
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

/// The rotation of two columns that maximises the orthomax criterion, lengthened as in quarter_angle. With
/// z = x + iy for each row, four times its angle is that of sum(z^4) - kappa sum(z^2)^2 (Nevels 1986).
template <class Real, class T>
EIGEN_ALWAYS_INLINE Angle<Real> best_angle(const Lanes<T>* first, const Lanes<T>* second, Index length,
                                           Real kappa, Real excess) {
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
    return is_flat ? Angle<Real>() : quarter_angle(real, imaginary, excess);
  } else {
    return quarter_angle(select(is_flat, 1, real), select(is_flat, 0, imaginary), excess);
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
