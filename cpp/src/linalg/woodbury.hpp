#pragma once

#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"

namespace efakit {

/// (A A' + Psi)^-1 block, by Woodbury's identity: Psi^-1 - Psi^-1 A (I + A'Psi^-1 A)^-1 A'Psi^-1.
[[nodiscard]] inline MatrixXd solve_model(const In& loadings, const In& uniquenesses, const In& block) {
  const MatrixXd weighted = loadings.array().colwise() / uniquenesses.col(0).array();
  MatrixXd inner = cross(loadings, weighted);
  inner.diagonal().array() += 1;
  (void)invert_definite(inner);
  MatrixXd result = block.array().colwise() / uniquenesses.col(0).array();
  multiply(weighted, multiply(inner, cross(weighted, block)), result, Into::subtract);
  return result;
}

}  // namespace efakit
