// The operands of kernels.
#pragma once

#include <Eigen/Core>
#include <type_traits>

#include "efakit/matrix.hpp"

namespace efakit {

using Eigen::ArrayXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;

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

/// What a product does to the values that its output holds already.
enum class Into : unsigned char { assign, add, subtract };

/// `size` rounded up to whole packets. A packet is the doubles that one vector register holds.
[[nodiscard]] Index whole_packets(Index size);

}  // namespace efakit
