#include "linalg/decompositions.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "linalg/products.hpp"
#include "linalg/symmetric/blocked.hpp"
#include "runtime/parallel.hpp"

namespace efakit {

Eigenpairs eigenpairs(In symmetric) {
  if (symmetric.size() == 0) return {};
  if (symmetric.rows() >= least_blocked_pairs) return blocked_eigenpairs(symmetric, symmetric.rows());
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(symmetric);
  return {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
}

VectorXd eigenvalues_of(In symmetric) {
  if (symmetric.size() == 0) return {};
  if (symmetric.rows() >= least_blocked_values) return blocked_eigenvalues(symmetric);
  return Eigen::SelfAdjointEigenSolver<MatrixXd>(symmetric, Eigen::EigenvaluesOnly).eigenvalues().reverse();
}

MatrixXd symmetric_power(In semidefinite, double exponent) {
  const auto [values, vectors] = eigenpairs(semidefinite);
  MatrixXd scaled = vectors;
  for (Index k = 0; k < values.size(); ++k) {
    // The usual numerical rank, n epsilon times the largest eigenvalue, with a margin of 8.
    const bool is_zero = values[k] <= 8 * static_cast<double>(values.size()) * epsilon * values[0];
    scaled.col(k) *= is_zero ? 0 : std::pow(values[k], exponent);
  }
  return outer(scaled, vectors);
}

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
