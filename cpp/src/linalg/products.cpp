#include "linalg/products.hpp"

#include <algorithm>

#include "linalg/operator.hpp"

namespace efakit {

void mirror_lower(Out square) {
  constexpr Index strip = 8;  // one cache line of each column at a time
  for (Index first = 0; first < square.rows(); first += strip) {
    const Index end = std::min(first + strip, square.rows());
    for (Index j = 0; j < end; ++j) {
      for (Index i = std::max(first, j + 1); i < end; ++i) square(j, i) = square(i, j);
    }
  }
}

MatrixXd multiply(In a, In b) {
  MatrixXd out(a.rows(), b.cols());
  multiply(a, b, out);
  return out;
}

MatrixXd cross(In a, In b) {
  MatrixXd out(a.cols(), b.cols());
  cross(a, b, out);
  return out;
}

MatrixXd outer(In a, In b) {
  MatrixXd out(a.rows(), b.rows());
  outer(a, b, out);
  return out;
}

void DenseOperator::apply(In block, Out image) const {
  // M = M', so a matrix too large for the cache can be streamed column by column. At order 160 it takes
  // 200 kB, and the smaller second-level caches hold 256.
  if (size() > 160) {
    cross(matrix_, block, image);
  } else {
    multiply(matrix_, block, image);
  }
}

}  // namespace efakit
