#include <Eigen/LU>
#include <algorithm>

#include "linalg/decompositions.hpp"
#include "runtime/parallel.hpp"

namespace efakit {

MatrixXd inverse(In square) {
  // Columns are solved in panels only so that a long inversion can be cancelled.
  constexpr Index panel = 128;
  const Index size = square.rows();
  const Eigen::PartialPivLU<MatrixXd> factors(square);
  MatrixXd result(size, size);
  for (Index first = 0; first < size; first += panel) {
    if (size > panel) checkpoint();
    const Index count = std::min(panel, size - first);
    result.middleCols(first, count) = factors.solve(MatrixXd::Identity(size, size).middleCols(first, count));
  }
  return result;
}

}  // namespace efakit
