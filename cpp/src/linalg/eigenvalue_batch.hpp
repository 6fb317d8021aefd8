#pragma once

#include "kernels/interleaved.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// The eigenvalues of several symmetric matrices of one size, with a matrix in each lane of the processor's
/// vectors. A single solver is a chain of divisions and short loops, which leaves most of the processor idle.
/// Elements must be far from overflow and underflow, as correlations are.
class EigenvalueBatch {
 public:
  /// How many matrices to add between calls of solve(), at most.
  static Index capacity(Index size) { return size <= largest_size ? batch_size : 1; }

  explicit EigenvalueBatch(Index size);
  /// Reads the lower triangle.
  void add(const In& symmetric);
  /// A column of descending eigenvalues for each matrix added. Empties the batch.
  [[nodiscard]] MatrixXd solve();

 private:
  /// Four matrices of this order take 72 MB. Beyond it each is solved alone, to save memory.
  static constexpr Index largest_size = 1500;

  Index size_;
  Index count_ = 0;
  /// A row for each lane: the matrices that wait for reduction, interleaved.
  MatrixXd waiting_;
  /// The tridiagonal forms, with the off-diagonal elements squared.
  BatchRows diagonals_;
  BatchRows couplings_;
};

}  // namespace efakit
