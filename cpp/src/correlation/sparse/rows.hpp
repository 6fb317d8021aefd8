#pragma once

#include "linalg/dense.hpp"

namespace efakit {

/// The standardised rows Z of a sparse sample, with R = Z'Z. They are centred within each product.
class SparseRows {
 public:
  virtual ~SparseRows() = default;
  [[nodiscard]] virtual Index n_rows() const = 0;
  /// image = Z'Z block
  virtual void gram_times(In block, Out image) const = 0;
  /// Z' block
  [[nodiscard]] virtual MatrixXd cross(In block) const = 0;
  /// Z diag(scale)^2 Z', with both triangles.
  [[nodiscard]] virtual MatrixXd row_gram(const VectorXd& scale) const = 0;
};

}  // namespace efakit
