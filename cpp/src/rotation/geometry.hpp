#pragma once

#include "kernels/blocks.hpp"
#include "rotation/traits.hpp"

namespace efakit::rotation {

/// An operator on m x m steps that ties each X_jk to X_kj alone: X -> own o X + mirrored o X'.
template <class Real>
struct PairBlocks {
  Block<Real> own;
  Block<Real> mirrored;
};

/// The admissible rotation matrices T: orthogonal ones, or those whose factors have unit variances,
/// diag((T'T)^-1) = 1. A step X moves T to T (I + X), which is then made admissible again. X is
/// skew-symmetric if T is orthogonal, and otherwise has a zero diagonal. If the first factor correlates with
/// no other, its column of T follows from theirs, and that of X is 0. In these coordinates the
/// Hessian of a criterion at a simple structure is nearly a PairBlocks.
template <class Real>
class GeometryOf {
 public:
  GeometryOf(Index n_factors, Oblique oblique);

  /// Makes `transformation` admissible. False, leaving garbage, if its factors have collapsed.
  [[nodiscard]] MaskOf<Real> restore(Block<Real> transformation);

  /// The gradient by X at the T last restored, from moments = L'(df/dL).
  void project(Block<Real> moments, Block<Real> gradient) const;

  /// From the moments and spread = (L o L)'(d2f/dL2).
  void curvature(Block<Real> moments, Block<Real> spread, PairBlocks<Real> hessian) const;

 private:
  /// Makes the first factor uncorrelated with the others, and leaves their loadings as they are.
  void separate_first(Block<Real> transformation);

  Oblique oblique_;
  Arena<Real> arena_;
  Block<Real> correlations_;
  Block<Real> work_;
};

using Geometry = GeometryOf<double>;

}  // namespace efakit::rotation
