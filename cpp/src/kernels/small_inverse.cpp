#include "kernels/small_inverse.hpp"

#include "kernels/packet.hpp"

namespace efakit {
namespace {

/// Gauss-Jordan elimination of a fixed order, which the compiler unrolls and vectorises.
template <int Order>
bool gauss_jordan(Out& square, double* pivots) {
  // Columns shorter than a packet are faster as scalars, which stay in registers.
  constexpr int layout = Order > 1 && Order < 4 ? Eigen::RowMajor : Eigen::ColMajor;
  Eigen::Matrix<double, Order, Order, layout> work;
  for (int j = 0; j < Order; ++j) {
    for (int i = 0; i < Order; ++i) work(i, j) = i >= j ? square(i, j) : square(j, i);
  }
  EFAKIT_UNROLL
  for (int k = 0; k < Order; ++k) {
    const double pivot = pivots[k] = work(k, k);
    if (!(pivot > 0)) return false;
    const double reciprocal = 1 / pivot;
    const Eigen::Matrix<double, Order, 1> column = work.col(k) * reciprocal;
    for (int j = 0; j < Order; ++j) {
      const double weight = work(k, j);
      work.col(j) -= weight * column;
      work(k, j) = weight * reciprocal;
    }
    work.col(k) = -column;
    work(k, k) = reciprocal;
  }
  square.topLeftCorner<Order, Order>() = work;
  return true;
}

template <int Order = 1>
bool invert_by_order(Out& square, double* pivots) {
  if constexpr (Order < largest_unrolled_order) {
    if (square.rows() > Order) return invert_by_order<Order + 1>(square, pivots);
  }
  return gauss_jordan<Order>(square, pivots);
}

}  // namespace

bool invert_small_definite(Out& square, double* pivots) { return invert_by_order(square, pivots); }

}  // namespace efakit
