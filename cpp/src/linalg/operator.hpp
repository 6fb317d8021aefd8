#pragma once

#include "linalg/dense.hpp"
#include "linalg/products.hpp"

namespace efakit {

/// A symmetric matrix that is known by its products.
class SymmetricOperator {
 public:
  SymmetricOperator() = default;
  SymmetricOperator(const SymmetricOperator&) = delete;
  SymmetricOperator& operator=(const SymmetricOperator&) = delete;
  virtual ~SymmetricOperator() = default;

  [[nodiscard]] virtual Index size() const = 0;
  /// image = M block
  virtual void apply(In block, Out image) const = 0;
};

/// Views a matrix that has both triangles.
class DenseOperator final : public SymmetricOperator {
 public:
  explicit DenseOperator(const In& matrix) : matrix_(matrix) {}
  [[nodiscard]] Index size() const override { return matrix_.rows(); }
  void apply(In block, Out image) const override;

 private:
  In matrix_;
};

}  // namespace efakit
