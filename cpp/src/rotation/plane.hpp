// The kernels of one plane rotation. Lengths are multiples of simd::width.
#pragma once

#include <cmath>

#include "linalg/dense.hpp"
#include "linalg/packet.hpp"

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

/// The turn of two columns that maximises the orthomax criterion. With z = x + iy for each row, four
/// times its angle is that of sum(z^4) - kappa sum(z^2)^2 (Nevels 1986).
inline Angle best_angle(const double* first, const double* second, Index length, double kappa) {
  using namespace simd;
  // z^2 = u + 2iv
  Packet sum_u = pset1<Packet>(0);
  Packet sum_v = sum_u;
  Packet sum_uu = sum_u;
  Packet sum_vv = sum_u;
  Packet sum_uv = sum_u;
  for (Index i = 0; i < length; i += width) {
    const auto x = ploadu<Packet>(first + i);
    const auto y = ploadu<Packet>(second + i);
    const Packet u = pmul(padd(x, y), psub(x, y));
    const Packet v = pmul(x, y);
    sum_u = padd(sum_u, u);
    sum_v = padd(sum_v, v);
    sum_uu = pmadd(u, u, sum_uu);
    sum_vv = pmadd(v, v, sum_vv);
    sum_uv = pmadd(u, v, sum_uv);
  }
  const double a = predux(sum_u);
  const double b = 2 * predux(sum_v);
  const double uu = predux(sum_uu);
  const double vv = 4 * predux(sum_vv);
  const double real = uu - vv - (kappa * (a - b) * (a + b));
  const double imaginary = (4 * predux(sum_uv)) - (2 * kappa * a * b);
  // Where the criterion is flat in this plane, the angle would be rounding noise.
  const double noise = (64 * epsilon * (uu + vv)) + 1e-140;
  if (std::abs(imaginary) <= noise && real >= -noise) return {};
  return quarter_angle(real, imaginary);
}

inline void turn_plane(double* first, double* second, Index length, Angle angle) {
  using namespace simd;
  const auto cosine = pset1<Packet>(angle.cosine);
  const auto sine = pset1<Packet>(angle.sine);
  const auto minus_sine = pset1<Packet>(-angle.sine);
  for (Index i = 0; i < length; i += width) {
    const auto x = ploadu<Packet>(first + i);
    const auto y = ploadu<Packet>(second + i);
    pstoreu(first + i, pmadd(sine, y, pmul(cosine, x)));
    pstoreu(second + i, pmadd(minus_sine, x, pmul(cosine, y)));
  }
}

}  // namespace efakit::rotation
