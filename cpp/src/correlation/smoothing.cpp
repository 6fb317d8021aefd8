// With f the floor and G = A - f I, the answer is f I + (G + diag(y))_+ for the shifts y that give it a
// unit diagonal, where ( )_+ drops negative eigenvalues. Higham's alternating projections are gradient steps
// on the convex dual function of y (Malick 2004), so Anderson acceleration needs vectors of length p only.
#include "correlation/smoothing.hpp"

#include <algorithm>
#include <utility>

#include "efakit/errors.hpp"
#include "linalg/anderson.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr double tolerance = 1e-11;
constexpr int max_iterations = 5000;
constexpr Index anderson_memory = 8;

struct ConeProjection {
  VectorXd shifts;
  /// (G + diag(y))_+ = root root'
  MatrixXd root;
  /// What the diagonal lacks: minus the gradient of the dual function.
  VectorXd shortfall;
  double dual = 0;
};

ConeProjection project(const Matrix& symmetric, const VectorXd& shifts) {
  checkpoint();
  MatrixXd shifted = map(symmetric);
  shifted.diagonal() = shifts.array() + (1 - eigenvalue_floor);
  const Eigenpairs pairs = eigenpairs(shifted);
  const Index rank = (pairs.values.array() > 0).count();
  ConeProjection result{.shifts = shifts, .root = pairs.vectors.leftCols(rank), .shortfall = {}};
  result.root.array().rowwise() *= pairs.values.head(rank).array().sqrt().transpose();
  result.shortfall = (1 - eigenvalue_floor) - result.root.rowwise().squaredNorm().array();
  result.dual = (pairs.values.head(rank).squaredNorm() / 2) - ((1 - eigenvalue_floor) * shifts.sum());
  return result;
}

Matrix with_unit_diagonal(MatrixXd root) {
  root.array().colwise() *= ((1 - eigenvalue_floor) / root.rowwise().squaredNorm().array()).sqrt().eval();
  Matrix corr(root.rows(), root.rows());
  outer_lower(root, corr);
  mirror_lower(corr);
  map(corr).diagonal().setOnes();
  return corr;
}

}  // namespace

Matrix nearest_correlation(const Matrix& symmetric) {
  const Index p = symmetric.rows();
  require_memory(6.0 * static_cast<double>(p) * static_cast<double>(p), "smoothing the correlation matrix");
  ConeProjection current = project(symmetric, VectorXd::Zero(p));
  Anderson anderson(p, std::min(anderson_memory, p));
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    if (current.shortfall.lpNorm<Eigen::Infinity>() < tolerance) return with_unit_diagonal(current.root);
    const VectorXd plain_step = current.shifts + current.shortfall;
    VectorXd proposal = current.shifts;
    anderson.advance(proposal, plain_step);
    ConeProjection next = project(symmetric, proposal.allFinite() ? proposal : plain_step);
    // A plain step always descends. The slack is the rounding error of the dual function.
    if (next.dual > current.dual + (1e-13 * (std::abs(current.dual) + static_cast<double>(p)))) {
      anderson.forget();
      next = project(symmetric, plain_step);
    }
    current = std::move(next);
  }
  throw InputError(Kind::indefinite,
                   "Smoothing did not converge: the matrix is too far from any correlation matrix.");
}

}  // namespace efakit
