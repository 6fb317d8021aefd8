// The angle of one plane rotation. Lengths are whole packets.
#pragma once

#include <cmath>

#include "kernels/plane_rotation.hpp"
#include "linalg/dense.hpp"

namespace efakit::rotation {

/// A quarter of the angle of the point (x, y), by bisecting it twice.
inline Angle quarter_angle(double x, double y) {
  if (std::abs(y) < 4e-3 * x) {
    // The series of sin(atan(t) / 4) in t = y / x is far quicker than three square roots. The first term
    // that it leaves out is about t^6 / 7 of the sine, which at t = 4e-3 is under 3 epsilon.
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

/// The rotation of two columns that maximises the orthomax criterion. With z = x + iy for each row, four
/// times its angle is that of sum(z^4) - kappa sum(z^2)^2 (Nevels 1986).
inline Angle best_angle(const double* first, const double* second, Index length, double kappa) {
  const auto [u, v, uu, vv, uv] = plane_sums(first, second, length);
  const double real = uu - vv - (kappa * (u - v) * (u + v));
  const double imaginary = (2 * uv) - (2 * kappa * u * v);
  // Where the criterion is flat in this plane, the angle would be rounding noise. Both parts are sums of
  // terms no larger than uu + vv, and 64 roundings are allowed for. The floor keeps their squares normal.
  const double noise = (64 * epsilon * (uu + vv)) + 1e-140;
  if (std::abs(imaginary) <= noise && real >= -noise) return {};
  return quarter_angle(real, imaginary);
}

}  // namespace efakit::rotation
