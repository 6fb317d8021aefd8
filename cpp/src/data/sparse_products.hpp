// Products of a sparse matrix X. They are threaded, with the same result for any number of threads.
#pragma once

#include "data/sparse_matrix.hpp"

namespace efakit {

/// X block, and X' block.
[[nodiscard]] MatrixXd sparse_times(const SparseMatrix& x, In block);
[[nodiscard]] MatrixXd sparse_cross(const SparseMatrix& x, In block);

/// Y'Y block for Y = diag(root_weights) (X - 1 centre'), where X is compressed by rows.
[[nodiscard]] MatrixXd centred_gram_times(const SparseMatrix& x, const VectorXd& root_weights,
                                          const VectorXd& centre, In block);

/// The symmetric matrix Y'Y - first second' - second first', where Y = diag(line_scale) X diag(place_scale)
/// if the lines of X are rows, and the same of X' if they are columns.
struct SparseGram {
  SparseMatrix x;
  VectorXd line_scale;
  VectorXd place_scale;
  VectorXd first;
  VectorXd second;

  /// With both triangles.
  [[nodiscard]] MatrixXd matrix() const;
  /// The sum of its squared elements, which takes only a column of them at a time.
  [[nodiscard]] double squared_norm() const;
};

}  // namespace efakit
