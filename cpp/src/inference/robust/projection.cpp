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

/// The width of the blocks of a forward substitution.
Index group_width(Index size) { return size > 400 ? 144 : 24; }

class DenseProjection final : public Projection {
 public:
  explicit DenseProjection(const Estimator& estimator)
      : basis_(estimator.loadings), whitener_(estimator.expected_hessian()) {}

  [[nodiscard]] const MatrixXd& basis() const override { return basis_; }
  [[nodiscard]] Index n_coordinates() const override { return basis_.size(); }
  void to_coordinates(Out rows) const override { whitener_.apply(rows); }

 private:
  MatrixXd basis_;
  Whitener whitener_;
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
    parts_.whitener.apply(diagonal);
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
  whitener = Whitener(projector.cwiseAbs2());
}

// The rows lie in the range of A, so a ridge does the work of a pseudo-inverse. It is far above rounding, and
// changes a form by 1e-10 of itself.
Whitener::Whitener(MatrixXd semidefinite) : factor_(std::move(semidefinite)) {
  constexpr double ridge = 1e-10;
  auto diagonal = factor_.diagonal().array();
  diagonal += ridge * (diagonal + (ridge * diagonal.maxCoeff()));
  if (!cholesky(factor_)) throw InputError(degenerate());
  const Index size = factor_.rows();
  for (Index first = 0; first < size; first += group_width(size)) {
    const Index count = std::min(group_width(size), size - first);
    invert_lower(factor_.block(first, first, count, count));
  }
}

void Whitener::apply(Out rows) const {
  const Index size = factor_.rows();
  MatrixXd result(rows.rows(), std::min(group_width(size), size));
  for (Index first = 0; first < size; first += group_width(size)) {
    const Index count = std::min(group_width(size), size - first);
    auto group = rows.middleCols(first, count);
    if (first > 0) outer(rows.leftCols(first), factor_.block(first, 0, count, first), group, Into::subtract);
    outer(group, factor_.block(first, first, count, count), result.leftCols(count));
    group = result.leftCols(count);
  }
}

std::unique_ptr<Projection> projection_of(const Estimator& estimator) {
  if (estimator.factors.size() > 0) return std::make_unique<SeparableProjection>(estimator);
  const auto size = static_cast<double>(estimator.loadings.size());
  require_memory(2 * size * size, "the robust test");
  return std::make_unique<DenseProjection>(estimator);
}

}  // namespace efakit
