// Passes over the two columns of one plane rotation. Their length is whole packets. They are inline because
// they are short: as calls, they made varimax of 100 x 10 loadings 8% slower.
#pragma once

#include "kernels/packet.hpp"

namespace efakit {

struct Angle {
  double cosine = 1;
  double sine = 0;
};

/// Sums over the rows (x, y), where u + iv = (x + iy)^2.
struct PlaneSums {
  double u;
  double v;
  double uu;
  double vv;
  double uv;
};

namespace simd {

/// PlaneSums lane by lane, with x y, which is half of v, in its place.
struct PlaneLanes {
  Packet u = pset1<Packet>(0);
  Packet v = u;
  Packet uu = u;
  Packet vv = u;
  Packet uv = u;

  void add(const double* first, const double* second) {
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

}  // namespace simd

inline PlaneSums plane_sums(const double* first, const double* second, Index length) {
  using namespace simd;
  // Two sets of sums hide the latency of the additions.
  PlaneLanes even;
  PlaneLanes odd;
  Index i = 0;
  for (; i + width < length; i += 2 * width) {
    even.add(first + i, second + i);
    odd.add(first + i + width, second + i + width);
  }
  if (i < length) even.add(first + i, second + i);
  return {.u = predux(padd(even.u, odd.u)),
          .v = 2 * predux(padd(even.v, odd.v)),
          .uu = predux(padd(even.uu, odd.uu)),
          .vv = 4 * predux(padd(even.vv, odd.vv)),
          .uv = 2 * predux(padd(even.uv, odd.uv))};
}

/// (x, y) becomes (x cos + y sin, y cos - x sin): a Givens rotation.
inline void rotate_plane(double* first, double* second, Index length, Angle angle) {
  using namespace simd;
  const auto cosine = pset1<Packet>(angle.cosine);
  const auto sine = pset1<Packet>(angle.sine);
  const auto minus_sine = pset1<Packet>(-angle.sine);
  const auto rotate = [&](Index i) {
    const auto x = ploadu<Packet>(first + i);
    const auto y = ploadu<Packet>(second + i);
    pstoreu(first + i, pmadd(sine, y, pmul(cosine, x)));
    pstoreu(second + i, pmadd(minus_sine, x, pmul(cosine, y)));
  };
  Index i = 0;
  for (; i + width < length; i += 2 * width) {
    rotate(i);
    rotate(i + width);
  }
  if (i < length) rotate(i);
}

}  // namespace efakit
