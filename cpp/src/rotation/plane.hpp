// The kernels of one plane rotation. Lengths are multiples of simd::width.
#pragma once

#include <cmath>

#include "kernels/packet.hpp"
#include "linalg/dense.hpp"

namespace efakit::rotation {

struct Angle {
  double cosine = 1;
  double sine = 0;
};

/// A quarter of the angle of the point (x, y), by bisecting it twice.
inline Angle quarter_angle(double x, double y) {
  if (std::abs(y) < 4e-3 * x) {
    // Here the series are exact to rounding, and far quicker than three square roots.
    const double t = y / x;
    const double t2 = t * t;
    const double sine = t * (0.25 + (t2 * ((-11.0 / 128) + (t2 * (431.0 / 8192)))));
    const double s2 = sine * sine;
    return {.cosine = 1 - (s2 * (0.5 + (0.125 * s2))), .sine = sine};
  }
  const double radius = std::sqrt((x * x) + (y * y));
  const double half_x = x > 0 ? x + radius : std::abs(y);
  const double half_y = x > 0 ? y : std::copysign(radius - x, y);
  const double quarter_x = half_x + std::sqrt((half_x * half_x) + (half_y * half_y));
  const double inverse_length = 1 / std::sqrt((quarter_x * quarter_x) + (half_y * half_y));
  return {.cosine = quarter_x * inverse_length, .sine = half_y * inverse_length};
}

/// Sums over the rows, lane by lane, where (x + iy)^2 = u + 2iv.
struct PlaneSums {
  simd::Packet u = simd::pset1<simd::Packet>(0);
  simd::Packet v = u;
  simd::Packet uu = u;
  simd::Packet vv = u;
  simd::Packet uv = u;

  void add(const double* first, const double* second) {
    using namespace simd;
    const auto x = ploadu<Packet>(first);
    const auto y = ploadu<Packet>(second);
    const Packet difference = pmul(padd(x, y), psub(x, y));
    const Packet product = pmul(x, y);
    u = padd(u, difference);
    v = padd(v, product);
    uu = pmadd(difference, difference, uu);
    vv = pmadd(product, product, vv);
    uv = pmadd(difference, product, uv);
  }
};

/// The turn of two columns that maximises the orthomax criterion. With z = x + iy for each row, four
/// times its angle is that of sum(z^4) - kappa sum(z^2)^2 (Nevels 1986).
inline Angle best_angle(const double* first, const double* second, Index length, double kappa) {
  using namespace simd;
  // Two sets of sums hide the latency of the additions.
  PlaneSums even;
  PlaneSums odd;
  Index i = 0;
  for (; i + width < length; i += 2 * width) {
    even.add(first + i, second + i);
    odd.add(first + i + width, second + i + width);
  }
  if (i < length) even.add(first + i, second + i);
  const double a = predux(padd(even.u, odd.u));
  const double b = 2 * predux(padd(even.v, odd.v));
  const double uu = predux(padd(even.uu, odd.uu));
  const double vv = 4 * predux(padd(even.vv, odd.vv));
  const double real = uu - vv - (kappa * (a - b) * (a + b));
  const double imaginary = (4 * predux(padd(even.uv, odd.uv))) - (2 * kappa * a * b);
  // Where the criterion is flat in this plane, the angle would be rounding noise.
  const double noise = (64 * epsilon * (uu + vv)) + 1e-140;
  if (std::abs(imaginary) <= noise && real >= -noise) return {};
  return quarter_angle(real, imaginary);
}

inline void rotate_plane(double* first, double* second, Index length, Angle angle) {
  using namespace simd;
  const auto cosine = pset1<Packet>(angle.cosine);
  const auto sine = pset1<Packet>(angle.sine);
  const auto minus_sine = pset1<Packet>(-angle.sine);
  const auto turn = [&](Index i) {
    const auto x = ploadu<Packet>(first + i);
    const auto y = ploadu<Packet>(second + i);
    pstoreu(first + i, pmadd(sine, y, pmul(cosine, x)));
    pstoreu(second + i, pmadd(minus_sine, x, pmul(cosine, y)));
  };
  Index i = 0;
  for (; i + width < length; i += 2 * width) {
    turn(i);
    turn(i + width);
  }
  if (i < length) turn(i);
}

}  // namespace efakit::rotation
