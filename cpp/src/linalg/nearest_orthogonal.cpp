#include <Eigen/SVD>

#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"

namespace efakit {

MatrixXd nearest_orthogonal(In square) {
  const Eigen::JacobiSVD<MatrixXd, Eigen::NoQRPreconditioner> svd(square,
                                                                  Eigen::ComputeFullU | Eigen::ComputeFullV);
  return outer(svd.matrixU(), svd.matrixV());
}

}  // namespace efakit
