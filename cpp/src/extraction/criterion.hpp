// What the minimiser needs to know of a discrepancy between R and Sigma = L L' + Psi. Near a fit,
// each is tr(K (Sigma - R) K (Sigma - R)) / 2 for a weight matrix K (Browne 1974).
#pragma once

#include <algorithm>
#include <memory>

#include "correlation/inverse.hpp"
#include "extraction/correlations.hpp"

namespace efakit {

/// Loadings and uniquenesses side by side, p x (m + 1). Gradients and steps have the same form.
struct Parameters {
  MatrixXd values;

  void resize(Index n_variables, Index n_factors) { values.resize(n_variables, n_factors + 1); }
  [[nodiscard]] Index n_variables() const { return values.rows(); }
  [[nodiscard]] Index n_factors() const { return values.cols() - 1; }
  auto loadings() { return values.leftCols(n_factors()); }
  [[nodiscard]] auto loadings() const { return values.leftCols(n_factors()); }
  auto uniquenesses() { return values.col(n_factors()); }
  [[nodiscard]] auto uniquenesses() const { return values.col(n_factors()); }
  auto flat() { return Eigen::Map<VectorXd, Eigen::AlignedMax>(values.data(), values.size()); }
  [[nodiscard]] auto flat() const {
    return Eigen::Map<const VectorXd, Eigen::AlignedMax>(values.data(), values.size());
  }
};

struct Evaluation {
  double value = 0;
  /// How far rounding may have moved the value.
  double rounding = 0;
  /// The same for the gradient over the weights, where that is more than the weights themselves suggest.
  double gradient_rounding = 0;
  Parameters gradient;
};

/// The weight matrix at the point last evaluated, with room for a criterion to work in.
struct Metric {
  /// diag(K)
  VectorXd weights;
  /// K L
  MatrixXd weighted;
  /// L'K L
  MatrixXd inner;
  MatrixXd spare;
  MatrixXd spare_square;

  void resize(Index n_variables, Index n_factors) {
    weights.resize(n_variables);
    for (MatrixXd* block : {&weighted, &spare}) block->resize(n_variables, n_factors);
    for (MatrixXd* square : {&inner, &spare_square}) square->resize(n_factors, n_factors);
  }
};

class Criterion {
 public:
  explicit Criterion(const Correlations& correlations) : correlations_(correlations) {}
  Criterion(const Criterion&) = delete;
  Criterion& operator=(const Criterion&) = delete;
  virtual ~Criterion() = default;

  /// `result` and `metric` have their sizes already.
  virtual void evaluate(const Parameters& point, Evaluation& result, Metric& metric) const = 0;
  /// out = K^-1 block, or a better guess at the inverse curvature, where projection = L' block.
  virtual void unweight(const Parameters& point, In block, In projection, Out out) const = 0;
  /// The diagonal D for which the best loadings come from the eigenpairs of D (R - Psi) D.
  [[nodiscard]] virtual VectorXd scale(const In& uniquenesses) const {
    return uniquenesses.col(0).cwiseSqrt().cwiseInverse();
  }
  /// Whether the loadings at a minimum are exactly those eigenpairs, or only near them.
  [[nodiscard]] virtual bool has_eigenvector_optima() const { return true; }
  /// The objective that the user sees. A discrepancy falls below 0 only by rounding.
  [[nodiscard]] virtual double reported(double value) const { return std::max(value, 0.0); }

  [[nodiscard]] const Correlations& correlations() const { return correlations_; }

 private:
  const Correlations& correlations_;
};

/// ln|Sigma| - ln|R| + tr(R Sigma^-1) - p. Pass 0 for a ln|R| that does not exist.
[[nodiscard]] std::unique_ptr<Criterion> maximum_likelihood(const Correlations& correlations,
                                                            double log_determinant);
/// tr((I - R^-1 Sigma)^2) / 2
[[nodiscard]] std::unique_ptr<Criterion> generalized_least_squares(const Correlations& correlations,
                                                                   const CorrelationInverse& inverse);
/// tr((K (Sigma - R))^2) / 2 for K = diag(weights), whose smallest element should be about 1.
[[nodiscard]] std::unique_ptr<Criterion> least_squares(const Correlations& correlations, VectorXd weights);

}  // namespace efakit
