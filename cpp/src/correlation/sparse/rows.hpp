#pragma once

#include "data/sparse_products.hpp"

namespace efakit {

/// The standardised rows of a sparse sample, Z = diag(root_weights) (X - 1 centre') diag(scale), with
/// R = Z'Z. They are centred within each product, so Z is never formed.
class SparseRows {
 public:
  SparseRows(SparseMatrix data, VectorXd root_weights, VectorXd centre, VectorXd scale);

  [[nodiscard]] const SparseMatrix& data() const { return data_; }
  [[nodiscard]] Index n_rows() const { return data_.rows(); }
  /// 0 for a row that is not used.
  [[nodiscard]] const VectorXd& root_weights() const { return root_weights_; }

  /// image = Z'Z block
  void gram_times(In block, Out image) const;
  /// Z block, and Z' block.
  [[nodiscard]] MatrixXd times(In block) const;
  [[nodiscard]] MatrixXd cross(In block) const;
  /// Z diag(scale)^2 Z', with both triangles.
  [[nodiscard]] MatrixXd row_gram(const VectorXd& scale) const;
  /// The sum of its squared elements, without forming it.
  [[nodiscard]] double squared_norm(const VectorXd& scale) const;
  /// Z'Z, with ones on the diagonal.
  [[nodiscard]] Matrix correlations() const;

 private:
  [[nodiscard]] SparseGram of_rows(const VectorXd& scale) const;
  [[nodiscard]] SparseGram of_variables(const VectorXd& scale) const;

  SparseMatrix data_;
  VectorXd root_weights_;
  VectorXd centre_;
  VectorXd scale_;
};

}  // namespace efakit
