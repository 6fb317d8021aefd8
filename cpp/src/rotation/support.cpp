#include "rotation/support.hpp"

#include "linalg/cholesky.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"

namespace efakit::rotation {
namespace {

// A sum of squares that is nothing beside the total: L'L has rounding errors of some hundred epsilons of it.
constexpr double negligible_share = 1e-13;

std::optional<Support> without_zero_columns(const MatrixXd& loadings, double negligible) {
  const Index m = loadings.cols();
  if (loadings.colwise().squaredNorm().minCoeff() > negligible) return {};
  Support support{.basis = MatrixXd::Zero(m, m)};
  for (Index j = 0, last = m; j < m; ++j) {
    support.basis(j, loadings.col(j).squaredNorm() > negligible ? support.rank++ : --last) = 1;
  }
  return support;
}

std::optional<Support> without_dependence(const MatrixXd& loadings, double negligible) {
  MatrixXd factor = cross(loadings, loadings);
  factor.diagonal().array() -= negligible;
  if (cholesky(factor)) return {};
  const Eigenpairs axes = eigenpairs(cross(loadings, loadings));
  const Index rank = (axes.values.array() > 2 * negligible).count();
  if (rank == loadings.cols()) return {};
  return Support{.basis = axes.vectors, .rank = rank};
}

}  // namespace

std::optional<Support> reduced_support(const Problem& problem) {
  if (problem.traits().has_target()) return {};
  const MatrixXd& loadings = problem.loadings();
  const double negligible = negligible_share * loadings.squaredNorm();
  if (auto support = without_zero_columns(loadings, negligible)) return support;
  return problem.traits().is_oblique ? without_dependence(loadings, negligible) : std::nullopt;
}

}  // namespace efakit::rotation
