// Maximum likelihood (Lawley and Maxwell 1971), with K = Sigma^-1 by Woodbury's identity.
#pragma once

#include "extraction/descent/objective.hpp"

namespace efakit {

/// Woodbury's identity as it stands has errors of epsilon / psi^2. Down to this psi, they stay under
/// the default tolerance. Below it, more careful and slower steps keep them near epsilon / psi.
inline constexpr double tiny_uniqueness = 3e-4;

/// ln|Sigma| - ln|R| + tr(R Sigma^-1) - p. `Symmetric` is whatever multiply() takes for R.
template <class Real, class Symmetric>
class Likelihood : public Objective<Real> {
 public:
  /// Views both.
  Likelihood(Symmetric corr, const Real& log_determinant) : corr_(corr), log_determinant_(log_determinant) {}

  Evaluation<Real> evaluate(Block<Real> point, Block<Real> derivatives, const Metric<Real>& metric) override {
    using namespace lanewise;
    const Index n_variables = point.rows;
    const Index n_factors = point.cols - 1;
    const Block<Real> loadings = loadings_of(point);
    const Block<Real> psi = uniquenesses_of(point);
    const Block<Real> precisions = metric.spare_column;
    const Block<Real> scaled = metric.spare;
    const Block<Real> weighted = metric.weighted;
    const Block<Real> weights = metric.weights;
    const Block<Real> inner = metric.inner;
    const Block<Real> gradient = loadings_of(derivatives);
    const Block<Real> psi_gradient = uniquenesses_of(derivatives);

    // S = Psi^-1 L, B = K L = S M^-1 for M = I + L'S, and K = Psi^-1 - S B'.
    Totals<Real> total;
    Totals<Real> largest;
    for_each_row<Real>(n_variables, [&](auto row) {
      const auto precision = 1 / row(psi);
      row.set(precisions, 0, precision);
      row.of(total) += precision;
      row.of(largest) = max(row.of(largest), precision);
      for (Index k = 0; k < n_factors; ++k) row.set(scaled, k, precision * row(loadings, k));
    });
    cross(loadings, scaled, inner);
    add_to_diagonal<Real>(1, inner);
    const Real value =
        invert_definite(inner) + sum_of_logs(psi) - log_determinant_ - static_cast<double>(n_variables);
    multiply(scaled, inner, weighted);
    for (Index i = 0; i < inner.size(); ++i) inner.data[i] = -inner.data[i];
    add_to_diagonal<Real>(1, inner);

    // With E = (Sigma - R) B = L - R B, dF/dL = 2 K E and
    // psi^2 dF/dpsi = diag(Sigma - R - L E' - Psi K E L').
    multiply(corr_, weighted, gradient);
    Totals<Real> unexplained;
    for_each_row<Real>(n_variables, [&](auto row) {
      typename decltype(row)::Value common = 0;
      auto own = common;
      for (Index k = 0; k < n_factors; ++k) {
        const auto loading = row(loadings, k);
        common = mul_add(loading, row(gradient, k), common);
        own = mul_add(loading, row(weighted, k), own);
        row.set(gradient, k, loading - row(gradient, k));
      }
      row.of(unexplained) += (1 - common) * row(precisions);
      row.set(psi_gradient, 0, (common - 1) + row(psi));
      row.set(weights, 0, (1 - own) * row(precisions));
    });
    cross(weighted, gradient, metric.spare_square);
    multiply(loadings, metric.spare_square, gradient, Into::subtract);  // Psi K E
    for_each_row<Real>(n_variables, [&](auto row) {
      const auto precision = row(precisions);
      const auto twice = 2 * precision;
      auto derivative = -row(psi_gradient);
      for (Index k = 0; k < n_factors; ++k) {
        derivative = mul_add(row(loadings, k), row(gradient, k), derivative);
        row.set(gradient, k, twice * row(gradient, k));
      }
      row.set(psi_gradient, 0, -derivative * precision * precision);
    });

    // Inverting M multiplies the error of the trace by up to 1 / psi, unless M is diagonal.
    const Real growth = min(largest.maximum(), 1 / tiny_uniqueness);
    return {.value = value + unexplained.total(),
            .rounding = 16 * epsilon_of<Real> * total.total() * growth,
            .gradient_rounding = 16 * epsilon_of<Real> * largest.maximum()};
  }

  void unweight(Block<Real> point, Block<Real> block, Block<Real> projection, Block<Real> out) override {
    scale_rows(uniquenesses_of(point), block, out);
    multiply(loadings_of(point), projection, out, Into::add);
  }

 protected:
  Symmetric corr_;

 private:
  const Real& log_determinant_;
};

}  // namespace efakit
