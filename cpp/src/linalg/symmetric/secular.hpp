#pragma once

#include "linalg/dense.hpp"

namespace efakit {

/// The eigenpairs of diag(d) + z z', whose eigenvalues are the roots of 1 + sum z_j^2 / (d_j - x).
/// The poles d must be strictly ascending, and no z_j zero.
class SecularEquation {
 public:
  SecularEquation(ArrayXd poles, const ArrayXd& z);

  /// In ascending order.
  [[nodiscard]] double eigenvalue(Index i) const { return origins_[i] + offsets_[i]; }
  void eigenvector(Index i, ArrayXd& vector) const;

 private:
  void find_root(Index i, const ArrayXd& weights);
  /// d - root i, without cancellation.
  [[nodiscard]] auto distances(Index i) const { return (poles_ - origins_[i]) - offsets_[i]; }

  ArrayXd poles_;
  /// A root is held as its nearest pole and the offset from it.
  ArrayXd origins_;
  ArrayXd offsets_;
  /// The z for which the computed roots are exact.
  ArrayXd fitted_;
};

}  // namespace efakit
