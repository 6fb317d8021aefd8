// Maximum likelihood (Lawley and Maxwell 1971), with K = Sigma^-1 by Woodbury's identity.
#include "extraction/criterion.hpp"
#include "linalg/cholesky.hpp"

namespace efakit {
namespace {

class MaximumLikelihood final : public Criterion {
 public:
  MaximumLikelihood(const Correlations& correlations, double log_determinant)
      : Criterion(correlations), log_determinant_(log_determinant), precisions_(correlations.size()) {}

  void evaluate(const Parameters& point, Evaluation& result, Metric& metric) const override {
    const Index n_factors = point.n_factors();
    const auto loadings = point.loadings();
    const auto psi = point.uniquenesses().array();

    // S = Psi^-1 L, B = K L = S (I + L'S)^-1 and K = Psi^-1 - S B'.
    MatrixXd& scaled = metric.spare;
    precisions_ = psi.inverse();
    scaled = precisions_.matrix().asDiagonal() * loadings;
    cross(loadings, scaled, metric.inner);
    metric.inner.diagonal().array() += 1;
    const double log_determinant = invert_definite(metric.inner) + sum_of_logs(psi.data(), psi.size());
    multiply(scaled, metric.inner, metric.weighted);
    metric.inner = -metric.inner;
    metric.inner.diagonal().array() += 1;

    // With E = (Sigma - R) B = L - R B, dF/dL = 2 K E and
    // psi^2 dF/dpsi = diag(Sigma - R - L E' - Psi K E L').
    auto slopes = result.gradient.loadings();
    auto psi_slopes = result.gradient.uniquenesses().array();
    correlations().apply(metric.weighted, slopes);
    const double explained = scaled.cwiseProduct(slopes).sum();
    slopes = loadings - slopes;
    cross(metric.weighted, slopes, metric.spare_square);
    psi_slopes = psi - 1;
    metric.weights = precisions_;
    for (Index k = 0; k < n_factors; ++k) {
      psi_slopes += loadings.col(k).array() * (loadings.col(k) - slopes.col(k)).array();
      metric.weights -= scaled.col(k).cwiseProduct(metric.weighted.col(k));
    }
    multiply(loadings, metric.spare_square, slopes, Into::subtract);  // Psi K E
    for (Index k = 0; k < n_factors; ++k) {
      psi_slopes -= loadings.col(k).array() * slopes.col(k).array();
      slopes.col(k).array() *= 2 * precisions_;
    }
    psi_slopes *= precisions_.square();

    const double total = precisions_.sum();
    result.value = log_determinant - log_determinant_ + (total - explained) - static_cast<double>(psi.size());
    // Inverting I + L'S multiplies the error of `explained` by up to 1 / psi.
    result.rounding = 16 * epsilon * total * precisions_.maxCoeff();
  }

  void unweight(const Parameters& point, In block, In projection, Out out) const override {
    out = point.uniquenesses().asDiagonal() * block;
    multiply(point.loadings(), projection, out, Into::add);
  }

 private:
  double log_determinant_;
  mutable ArrayXd precisions_;
};

}  // namespace

std::unique_ptr<Criterion> maximum_likelihood(const Correlations& correlations, double log_determinant) {
  return std::make_unique<MaximumLikelihood>(correlations, log_determinant);
}

}  // namespace efakit
