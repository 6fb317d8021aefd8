#include "linalg/low_rank.hpp"

#include <cmath>

#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace efakit {

std::optional<MatrixXd> low_rank_factor(const In& corr, Index most_rank) {
  // What is left of the diagonal has rounding errors of some thousand epsilons.
  constexpr double nothing = 1e-11;
  MatrixXd factor(corr.rows(), most_rank);
  VectorXd left = VectorXd::Ones(corr.rows());
  Index rank = 0;
  for (Index pivot = 0; rank < most_rank && left.maxCoeff(&pivot) > nothing; ++rank) {
    checkpoint();
    auto column = factor.col(rank);
    column = corr.col(pivot);
    multiply(factor.leftCols(rank), VectorXd(factor.row(pivot).head(rank)), column, Into::subtract);
    column /= std::sqrt(left[pivot]);
    left -= column.cwiseAbs2();
  }
  if (!(left.cwiseAbs().maxCoeff() <= nothing)) return {};
  factor.conservativeResize(Eigen::NoChange, rank);
  return factor;
}

}  // namespace efakit
