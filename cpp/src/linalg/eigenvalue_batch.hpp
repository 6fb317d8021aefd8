#pragma once

#include <vector>

#include "kernels/packet.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// The eigenvalues of several symmetric matrices of one size, with a matrix in each lane of the processor's
/// vectors. A single solver is a chain of divisions and short loops, which leaves most of the processor idle.
/// Elements must be far from overflow and underflow, as correlations are.
class EigenvalueBatch {
 public:
  using Lane = Eigen::Array<double, simd::width, 1>;

  /// How many matrices to add between calls of solve(), at most.
  static Index capacity(Index size) { return size <= largest_size ? most_matrices : 1; }

  explicit EigenvalueBatch(Index size);
  /// Reads the lower triangle.
  void add(const In& symmetric);
  /// A column of descending eigenvalues for each matrix added. Empties the batch.
  [[nodiscard]] MatrixXd solve();

 private:
  static constexpr Index most_matrices = 8;
  /// Beyond this each matrix is solved alone, to save memory.
  static constexpr Index largest_size = 1500;
  static constexpr Index width = simd::width;
  static_assert(most_matrices % width == 0);

  void tridiagonalize_lanes();

  Index size_;
  Index count_ = 0;
  /// Element i + j size holds element (i, j) of each matrix that waits for reduction.
  std::vector<Lane> lanes_;
  /// A row for each matrix: its tridiagonal form, with the off-diagonal elements squared.
  Eigen::Array<double, most_matrices, Eigen::Dynamic> diagonal_;
  Eigen::Array<double, most_matrices, Eigen::Dynamic> couplings_;
};

}  // namespace efakit
