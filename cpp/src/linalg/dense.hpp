// Bridges between the public Matrix and Vector, which hide Eigen from embedders, and Eigen itself.
#pragma once

#include <Eigen/Core>
#include <limits>

#include "efakit/matrix.hpp"
#include "kernels/views.hpp"

namespace efakit {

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

}  // namespace efakit
