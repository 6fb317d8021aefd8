#include "inference/robust/projection.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "efakit/memory.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message degenerate{"degenerate_solution", Kind::undefined,
                             "The solution is too degenerate for a robust test. Fit fewer factors.",
                             "该解过于退化，无法做稳健检验。请减少因子个数。"};

/// F with F'F = A^-1 on the range of a semidefinite A. The vectors that it is used on lie in that range, so a
/// ridge does the work of a pseudo-inverse. It is far above rounding, and changes a form by 1e-10 of itself.
MatrixXd inverse_root(MatrixXd semidefinite) {
  constexpr double ridge = 1e-10;
  auto diagonal = semidefinite.diagonal().array();
  diagonal += ridge * (diagonal + (ridge * diagonal.maxCoeff()));
  if (!cholesky(semidefinite)) throw InputError(degenerate());
  invert_lower(semidefinite);
  return semidefinite;
}

class DenseProjection final : public Projection {
 public:
  explicit DenseProjection(const Estimator& estimator) : basis_(estimator.loadings) {
    const auto size = static_cast<double>(basis_.size());
    require_memory(2 * size * size, "the robust test");
    whitener_ = inverse_root(estimator.expected_hessian());
  }

  [[nodiscard]] const MatrixXd& basis() const override { return basis_; }
  [[nodiscard]] Index n_coordinates() const override { return basis_.size(); }
  void to_coordinates(Out rows) const override { whiten(whitener_, rows); }

 private:
  MatrixXd basis_;
  MatrixXd whitener_;
};

/// With Y = K^1/2 U K^1/2, the loadings follow Y - P Y P, and the uniquenesses what they can of the rest.
/// With X = Y V, S = V'X and g = diag(P Y P), the sum of squares over the pairs is
///   |P X|^2 + |S|^2 / 2 + g'(P o P)^-1 g / 2.
class SeparableProjection final : public Projection {
 public:
  explicit SeparableProjection(const Estimator& estimator) : parts_(estimator) {}

  [[nodiscard]] const MatrixXd& basis() const override { return parts_.basis; }
  [[nodiscard]] Index n_coordinates() const override { return parts_.basis.size() + parts_.basis.rows(); }

  void to_coordinates(Out rows) const override {
    constexpr double half_root = std::numbers::sqrt2 / 2;
    const Index p = parts_.basis.rows();
    const MatrixXd& directions = parts_.directions;
    auto diagonal = rows.rightCols(p);
    diagonal.setZero();
    MatrixXd inner(rows.rows(), directions.cols());
    MatrixXd within(rows.rows(), p);
    for (Index a = 0; a < directions.cols(); ++a) {
      auto products = rows.middleCols(p * a, p);
      multiply(products, parts_.basis, inner);
      outer(inner, directions, within);
      for (Index j = 0; j < p; ++j) {
        products.col(j) *= 1 / parts_.roots[j];
        diagonal.col(j) += half_root * directions(j, a) * (within.col(j) - (2 * products.col(j)));
        products.col(j) -= (1 - half_root) * within.col(j);
      }
    }
    whiten(parts_.whitener, diagonal);
  }

 private:
  SeparableParts parts_;
};

}  // namespace

SeparableParts::SeparableParts(const Estimator& estimator) : roots(estimator.factors.cwiseSqrt()) {
  const MatrixXd scaled = roots.asDiagonal() * estimator.loadings;
  basis = multiply(estimator.loadings, symmetric_power(cross(scaled, scaled), -0.5));
  directions = roots.asDiagonal() * basis;
  MatrixXd projector = MatrixXd::Identity(roots.size(), roots.size());
  outer(directions, directions, projector, Into::subtract);
  whitener = inverse_root(projector.cwiseAbs2());
}

// From the last columns to the first, each group reads only columns that have not been replaced.
void whiten(const MatrixXd& lower, Out rows) {
  const Index group = lower.rows() > 400 ? 144 : 24;
  MatrixXd result(rows.rows(), std::min(group, lower.rows()));
  for (Index end = lower.rows(); end > 0; end -= group) {
    const Index count = std::min(group, end);
    outer(rows.leftCols(end), lower.block(end - count, 0, count, end), result.leftCols(count));
    rows.middleCols(end - count, count) = result.leftCols(count);
  }
}

std::unique_ptr<Projection> projection_of(const Estimator& estimator) {
  if (estimator.factors.size() == 0) return std::make_unique<DenseProjection>(estimator);
  return std::make_unique<SeparableProjection>(estimator);
}

}  // namespace efakit
