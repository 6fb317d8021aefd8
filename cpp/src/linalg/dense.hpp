// Bridges between the public Matrix and Vector, which hide Eigen from embedders, and Eigen itself.
#pragma once

#include <Eigen/Core>
#include <limits>

#include "efakit/matrix.hpp"

namespace efakit {

using Eigen::ArrayXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();

inline Eigen::Map<MatrixXd> map(Matrix& matrix) { return {matrix.data(), matrix.rows(), matrix.cols()}; }
inline Eigen::Map<const MatrixXd> map(const Matrix& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols()};
}
inline Eigen::Map<VectorXd> map(Vector& vector) { return {vector.data(), std::ssize(vector)}; }
inline Eigen::Map<const VectorXd> map(const Vector& vector) { return {vector.data(), std::ssize(vector)}; }

template <class Derived>
Matrix to_matrix(const Eigen::DenseBase<Derived>& values) {
  Matrix matrix(values.rows(), values.cols());
  map(matrix) = values.derived();
  return matrix;
}

template <class Derived>
Vector to_vector(const Eigen::DenseBase<Derived>& values) {
  Vector vector(static_cast<std::size_t>(values.size()));
  map(vector) = values.derived();
  return vector;
}

/// Contiguous columns of a matrix, vector or block. Unlike Eigen::Ref, it never makes a hidden copy:
/// a transpose or an expression does not compile.
template <class Plain>
class Columns : public Eigen::Map<Plain, 0, Eigen::OuterStride<>> {
  using Base = Eigen::Map<Plain, 0, Eigen::OuterStride<>>;

 public:
  using Base::operator=;
  Columns(typename Base::PointerArgType values, Index rows, Index cols, Index stride)
      : Base(values, rows, cols, Eigen::OuterStride<>(stride)) {}
  template <class Dense, class Type = std::remove_cvref_t<Dense>>
    requires((Type::Flags & Eigen::DirectAccessBit) != 0 && !Type::IsRowMajor &&
             Type::InnerStrideAtCompileTime == 1)
  Columns(Dense&& dense) : Columns(dense.data(), dense.rows(), dense.cols(), dense.outerStride()) {}
  Columns(std::conditional_t<std::is_const_v<Plain>, const Matrix, Matrix>& matrix)
      : Columns(matrix.data(), matrix.rows(), matrix.cols(), matrix.rows()) {}
};

using In = Columns<const MatrixXd>;
using Out = Columns<MatrixXd>;

}  // namespace efakit
