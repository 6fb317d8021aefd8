// Generalised least squares (Joreskog and Goldberger 1972), with K = R^-1.
#include <memory>
#include <optional>

#include "extraction/iterative.hpp"
#include "linalg/woodbury.hpp"

namespace efakit {
namespace {

class GeneralizedLeastSquares final : public Criterion {
 public:
  GeneralizedLeastSquares(const Correlations& correlations, const CorrelationInverse& inverse)
      : Criterion(correlations),
        inverse_(inverse.matrix()),
        squares_(inverse_.cwiseAbs2()),
        is_collinear_(inverse.is_collinear()) {}

  // With B = K L and C = L'B: dF/dL = 2 (B C + K Psi B - B) and dF/dpsi = diag(B B' + K Psi K - K).
  void evaluate(const Parameters& point, Evaluation& result, Metric& metric) const override {
    const auto psi = point.uniquenesses();
    const DenseOperator weight(inverse_);
    metric.weights = inverse_.diagonal();
    weight.apply(point.loadings(), metric.weighted);
    cross(point.loadings(), metric.weighted, metric.inner);

    auto gradient = result.gradient.loadings();
    auto psi_gradient = result.gradient.uniquenesses();
    metric.spare = psi.asDiagonal() * metric.weighted;
    weight.apply(metric.spare, gradient);
    multiply(metric.weighted, metric.inner, gradient, Into::add);
    gradient = 2 * (gradient - metric.weighted);
    DenseOperator(squares_).apply(psi, psi_gradient);
    const double magnitude = psi.dot(psi_gradient) + metric.inner.squaredNorm();
    psi_gradient -= metric.weights;
    for (Index k = 0; k < point.n_factors(); ++k) psi_gradient += metric.weighted.col(k).cwiseAbs2();

    // 2 F = tr(K Sigma K Sigma - K Sigma) - tr(K Sigma) + p
    const double quadratic = (gradient.cwiseProduct(point.loadings()).sum() / 2) + psi.dot(psi_gradient);
    const double linear = metric.inner.trace() + psi.dot(metric.weights);
    result.value = (quadratic - linear + static_cast<double>(psi.size())) / 2;
    // The value is a difference of sums of this size.
    result.rounding = 64 * epsilon * (magnitude + metric.weights.sum());
  }

  /// Where R is nearly singular, Sigma cannot follow it, and the curvature is K Sigma K rather than K. The
  /// two agree at a fit, and stepping by the first takes tens of iterations where K takes thousands.
  void unweight(const Parameters& point, In block, In /*projection*/, Out out) const override {
    correlations().apply(block, out);
    if (!is_collinear_) return;
    const MatrixXd solved = solve_model(point.loadings(), point.uniquenesses(), out);
    correlations().apply(solved, out);
  }

 private:
  MatrixXd inverse_;
  MatrixXd squares_;
  bool is_collinear_;
};

}  // namespace

std::unique_ptr<Criterion> generalized_least_squares(const Correlations& correlations,
                                                     const CorrelationInverse& inverse) {
  return std::make_unique<GeneralizedLeastSquares>(correlations, inverse);
}

Extraction extract_generalized_least_squares(const Task& task) {
  const Correlations correlations(task.sample);
  // GLS multiplies by the inverse twice, which squares its rounding error.
  const std::optional inverse = invert(task.sample, "GLS", 1e-6);
  return minimize_criterion(task, GeneralizedLeastSquares(correlations, *inverse), inverse);
}

}  // namespace efakit
