// Maximum likelihood (Lawley and Maxwell 1971), with K = Sigma^-1 by Woodbury's identity.
#include <algorithm>
#include <memory>
#include <optional>

#include "extraction/iterative.hpp"
#include "kernels/strips.hpp"
#include "linalg/cholesky.hpp"

namespace efakit {
namespace {

class MaximumLikelihood final : public Criterion {
 public:
  MaximumLikelihood(const Correlations& correlations, double log_determinant)
      : Criterion(correlations), log_determinant_(log_determinant), precisions_(correlations.size()) {}

  void evaluate(const Parameters& point, Evaluation& result, Metric& metric) const override {
    const Index n_variables = point.n_variables();
    const Index n_factors = point.n_factors();
    const In loadings = point.loadings();
    const In psi = point.uniquenesses();
    Out precisions = precisions_;
    Out scaled = metric.spare;
    Out weighted = metric.weighted;
    Out weights = metric.weights;
    Out gradient = result.gradient.loadings();
    Out psi_gradient = result.gradient.uniquenesses();

    // S = Psi^-1 L, B = K L = S (I + L'S)^-1 and K = Psi^-1 - S B'.
    StripTotals total = StripTotals::Zero();
    StripTotals largest = StripTotals::Zero();
    for_each_strip(n_variables, [&](auto rows) {
      const auto precision = rows(psi).inverse().eval();
      rows(precisions) = precision;
      rows.of(total) += precision;
      rows.of(largest) = rows.of(largest).max(precision);
      for (Index k = 0; k < n_factors; ++k) rows(scaled, k) = precision * rows(loadings, k);
    });
    cross(loadings, scaled, metric.inner);
    metric.inner.diagonal().array() += 1;
    const double log_determinant = invert_definite(metric.inner) + sum_of_logs(psi.data(), n_variables);
    multiply(scaled, metric.inner, weighted);
    metric.inner = -metric.inner;
    metric.inner.diagonal().array() += 1;

    // With E = (Sigma - R) B = L - R B, dF/dL = 2 K E and
    // psi^2 dF/dpsi = diag(Sigma - R - L E' - Psi K E L').
    correlations().apply(weighted, gradient);
    StripTotals explained = StripTotals::Zero();
    for_each_strip(n_variables, [&](auto rows) {
      auto common = (rows(psi) * 0).eval();
      auto weight = rows(precisions).eval();
      for (Index k = 0; k < n_factors; ++k) {
        common += rows(loadings, k) * rows(gradient, k);
        weight -= rows(scaled, k) * rows(weighted, k);
        rows(gradient, k) = rows(loadings, k) - rows(gradient, k);
      }
      rows.of(explained) += common * rows(precisions);
      rows(psi_gradient) = common + rows(psi) - 1;
      rows(weights) = weight;
    });
    cross(weighted, gradient, metric.spare_square);
    multiply(loadings, metric.spare_square, gradient, Into::subtract);  // Psi K E
    for_each_strip(n_variables, [&](auto rows) {
      const auto precision = rows(precisions).eval();
      auto derivative = rows(psi_gradient).eval();
      for (Index k = 0; k < n_factors; ++k) {
        derivative -= rows(loadings, k) * rows(gradient, k);
        rows(gradient, k) *= 2 * precision;
      }
      rows(psi_gradient) = derivative * precision.square();
    });

    result.value =
        log_determinant - log_determinant_ + (total - explained).sum() - static_cast<double>(n_variables);
    // Inverting I + L'S multiplies the error of `explained` by up to 1 / psi.
    result.rounding = 16 * epsilon * total.sum() * largest.maxCoeff();
  }

  void unweight(const Parameters& point, In block, In projection, Out out) const override {
    scale_rows(point.uniquenesses(), block, out);
    multiply(point.loadings(), projection, out, Into::add);
  }

  /// Wide data have no ln|R| to subtract.
  [[nodiscard]] double reported(double value) const override {
    return correlations().sample().is_wide() ? value : std::max(value, 0.0);
  }

 private:
  double log_determinant_;
  mutable ArrayXd precisions_;
};

}  // namespace

std::unique_ptr<Criterion> maximum_likelihood(const Correlations& correlations, double log_determinant) {
  return std::make_unique<MaximumLikelihood>(correlations, log_determinant);
}

Extraction extract_maximum_likelihood(const Task& task) {
  constexpr auto purpose = "Maximum likelihood";
  const Correlations correlations(task.sample);
  std::optional<CorrelationInverse> inverse;
  double offset = 0;
  if (starts_from_inverse(task)) {
    inverse = invert(task.sample, purpose);
    offset = inverse->log_determinant;
  } else if (!task.sample.is_wide()) {
    offset = log_determinant(task.sample, purpose);
  }
  return minimize_criterion(task, MaximumLikelihood(correlations, offset), inverse);
}

}  // namespace efakit
