#pragma once

#include "linalg/symmetric/tridiagonal.hpp"

namespace efakit {

/// A = Q T Q' with T tridiagonal, by Householder reflections in panels (Dongarra, Sorensen and
/// Hammarling 1989).
class Reduction {
 public:
  /// Reduces `scale` times the matrix, of which it reads the lower triangle.
  Reduction(In symmetric, double scale);

  [[nodiscard]] const Tridiagonal& tridiagonal() const { return tridiagonal_; }
  /// vectors = Q vectors
  void back_transform(Out vectors) const;

 private:
  void reduce_panel(Index first, Index count, MatrixXd& updates);

  Index size_;
  /// Bordered by zeros to whole packets. Below the diagonal, column k ends as the v of I - tau v v'.
  MatrixXd work_;
  VectorXd taus_;
  Tridiagonal tridiagonal_;
};

}  // namespace efakit
