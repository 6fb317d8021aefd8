// Least squares with a diagonal K: ULS for K = I, and ULS of the covariances for K = diag(variances).
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "extraction/iterative.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

class LeastSquares final : public Criterion {
 public:
  LeastSquares(const Correlations& correlations, VectorXd weights)
      : Criterion(correlations), weights_(std::move(weights)), total_(correlations.squared_norm(weights_)) {}

  // With B = K L and C = L'B: dF/dL = 2 K (L C + Psi B - R B) and dF/dpsi = K^2 diag(Sigma - R).
  void evaluate(const Parameters& point, Evaluation& result, Metric& metric) const override {
    const auto loadings = point.loadings();
    const auto psi = point.uniquenesses().array();
    const auto weights = weights_.array();
    metric.weights = weights_;
    metric.weighted = weights_.asDiagonal() * loadings;
    cross(loadings, metric.weighted, metric.inner);

    auto gradient = result.gradient.loadings();
    auto psi_gradient = result.gradient.uniquenesses().array();
    correlations().apply(metric.weighted, gradient);
    const double explained = metric.weighted.cwiseProduct(gradient).sum();
    multiply(loadings, metric.inner, gradient, Into::subtract);
    psi_gradient = psi - 1;
    for (Index k = 0; k < point.n_factors(); ++k) {
      gradient.col(k).array() =
          2 * weights * ((psi * metric.weighted.col(k).array()) - gradient.col(k).array());
      psi_gradient += loadings.col(k).array().square();
    }
    const double diagonal = (weights.square() * psi * ((2 * psi_gradient) - psi)).sum();
    psi_gradient *= weights.square();

    result.value = ((total_ + metric.inner.squaredNorm() + diagonal) / 2) - explained;
    // The value is a difference of sums as large as `total_`.
    result.rounding = 64 * epsilon * total_;
  }

  void unweight(const Parameters& /*point*/, In block, In /*projection*/, Out out) const override {
    out = block.array().colwise() / weights_.array();
  }

  [[nodiscard]] VectorXd scale(const In& /*uniquenesses*/) const override { return weights_.cwiseSqrt(); }

 private:
  VectorXd weights_;
  double total_;
};

constexpr Message too_far_apart(
    "deviations_too_far_apart", Kind::scale,
    "The standard deviations of {columns} differ by a factor of {ratio}, and least squares on covariances "
    "cannot resolve more than {limit}. Use standardize=True, rescale the variables, or use method 'ml', "
    "which "
    "does not depend on units.",
    "{columns} 的标准差相差 {ratio} 倍，而基于协方差的最小二乘法最多只能分辨 {limit} 倍。"
    "请使用 standardize=True、调整变量的单位，或改用不受单位影响的 'ml' 方法。");

/// Least squares weighs a covariance by the product of two variances, so deviations a thousand times
/// apart leave only four digits of the objective to the smaller variables.
double smallest_unit(const VectorXd& units) {
  constexpr double limit = 1000;
  Index smallest = 0;
  Index largest = 0;
  const double ratio = units.maxCoeff(&largest) / units.minCoeff(&smallest);
  if (ratio > limit)
    throw InputError(too_far_apart({{"ratio", ratio}, {"limit", limit}}, {largest, smallest}));
  return units[smallest];
}

}  // namespace

std::unique_ptr<Criterion> least_squares(const Correlations& correlations, VectorXd weights) {
  return std::make_unique<LeastSquares>(correlations, std::move(weights));
}

Extraction extract_least_squares(const Task& task) {
  const double smallest = smallest_unit(task.units);
  const Correlations correlations(task.sample);
  const LeastSquares criterion(correlations, (task.units / smallest).cwiseAbs2());
  Extraction result =
      minimize_criterion(task, criterion, starts_from_inverse(task) ? try_invert(task.sample) : std::nullopt);
  result.objective *= 2 * std::pow(smallest, 4);  // tr((S - Sigma)^2), in the solution's units
  return result;
}

}  // namespace efakit
