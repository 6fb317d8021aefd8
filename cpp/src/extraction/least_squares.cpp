// Least squares with a diagonal K: ULS for K = I, and ULS of the covariances for K = diag(variances).
#include "extraction/criterion.hpp"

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

    auto slopes = result.gradient.loadings();
    auto psi_slopes = result.gradient.uniquenesses().array();
    correlations().apply(metric.weighted, slopes);
    const double explained = metric.weighted.cwiseProduct(slopes).sum();
    multiply(loadings, metric.inner, slopes, Into::subtract);
    psi_slopes = psi - 1;
    for (Index k = 0; k < point.n_factors(); ++k) {
      slopes.col(k).array() = 2 * weights * ((psi * metric.weighted.col(k).array()) - slopes.col(k).array());
      psi_slopes += loadings.col(k).array().square();
    }
    const double diagonal = (weights.square() * psi * ((2 * psi_slopes) - psi)).sum();
    psi_slopes *= weights.square();

    result.value = ((total_ + metric.inner.squaredNorm() + diagonal) / 2) - explained;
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

}  // namespace

std::unique_ptr<Criterion> least_squares(const Correlations& correlations, VectorXd weights) {
  return std::make_unique<LeastSquares>(correlations, std::move(weights));
}

}  // namespace efakit
