// Starting points.
#pragma once

#include "rotation/plane.hpp"
#include "rotation/sweeps.hpp"
#include "runtime/random.hpp"

namespace efakit::rotation {

/// Turns each pair of columns by an angle whose half has the tangent next_tangent().
template <class Real, class Tangent>
void turn_every_pair(const Block<Real> transformation, const Tangent& next_tangent) {
  for (Index j = 0; j < transformation.cols; ++j) {
    for (Index k = j + 1; k < transformation.cols; ++k) {
      const Real tangent = next_tangent();
      const Real scale = 2 / (1 + (tangent * tangent));
      rotate_plane(&transformation(0, j), &transformation(0, k), transformation.rows,
                   Angle<Real>{.cosine = scale - 1, .sine = scale * tangent});
    }
  }
}

/// Uniform from -1 to 1.
inline double random_tangent(Random& random) { return (2 * random.uniform()) - 1; }

/// Turns every pair of factors a little, always alike. A symmetric start can lead a solver to a
/// saddle and hold it there; from a start in general position it ends at a minimum.
template <class Real>
void perturb(const Block<Real> transformation) {
  // This gives angles of 0.004 radians at most: far above the rounding that would hold a solver on a saddle,
  // and far too small to change its basin.
  constexpr double reach = 2e-3;
  Random random(0);
  turn_every_pair(transformation, [&] { return reach * random_tangent(random); });
}

/// How far varimax is taken, in radians, when it only supplies a start: a fifth of the largest angle, pi / 4.
inline constexpr double starting_tolerance = 0.15;

/// A rough varimax rotation is far cheaper than the steps that it saves.
template <class T, class Real>
void turn_toward_varimax(const Sources& unrotated, const Block<Real> transformation) {
  Sweeps<Real, T> sweeps(unrotated, 1 / static_cast<double>(unrotated.rows()));
  sweeps.begin(transformation);
  sweeps.approach(starting_tolerance, !MaskOf<Real>{});
  sweeps.read(transformation);
}

}  // namespace efakit::rotation
