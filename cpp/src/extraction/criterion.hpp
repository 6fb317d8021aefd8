// A method's discrepancy between R and Sigma = L L' + Psi, for one sample. The formulas are in descent/.
#pragma once

#include <memory>

#include "correlation/inverse.hpp"
#include "extraction/correlations.hpp"

namespace efakit {

/// Loadings and uniquenesses side by side, p x (m + 1).
struct Parameters {
  MatrixXd values;

  void resize(Index n_variables, Index n_factors) { values.resize(n_variables, n_factors + 1); }
  [[nodiscard]] Index n_variables() const { return values.rows(); }
  [[nodiscard]] Index n_factors() const { return values.cols() - 1; }
  auto loadings() { return values.leftCols(n_factors()); }
  [[nodiscard]] auto loadings() const { return values.leftCols(n_factors()); }
  auto uniquenesses() { return values.col(n_factors()); }
  [[nodiscard]] auto uniquenesses() const { return values.col(n_factors()); }
};

/// Which formula: one for each class of descent/likelihood.hpp and descent/squares.hpp.
enum class Formula : unsigned char { likelihood, generalized_squares, least_squares, pairwise_squares };

/// The operands of a formula, beside R.
struct Terms {
  Formula formula;
  /// ln|R| for the likelihood. For the others, twice the value at Sigma = 0.
  double constant = 0;
  /// diag(K), where that does not move.
  VectorXd weights;
  /// R^-1 and the squares of its elements, or the weights of the pairs.
  MatrixXd matrix;
  MatrixXd squares;
  bool is_collinear = false;
  /// What the value is multiplied by for the user.
  double unit = 1;
};

template <class Real>
class Objective;

class Criterion {
 public:
  /// Views the correlations.
  Criterion(const Correlations& correlations, Terms terms);
  Criterion(const Criterion&) = delete;
  Criterion& operator=(const Criterion&) = delete;
  ~Criterion();

  [[nodiscard]] const Correlations& correlations() const { return correlations_; }
  [[nodiscard]] const Terms& terms() const { return terms_; }
  [[nodiscard]] Objective<double>& objective() const { return *objective_; }

  /// Writes the gradient too, if there is room for one.
  [[nodiscard]] double value(const Parameters& point, Parameters* gradient = nullptr) const;
  /// The objective that the user sees.
  [[nodiscard]] double reported(double value) const;
  /// The diagonal D for which the best loadings come from the eigenpairs of D (R - Psi) D.
  [[nodiscard]] VectorXd scale(const In& uniquenesses) const;
  /// Whether the loadings at a minimum are exactly those eigenpairs, or only near them.
  [[nodiscard]] bool has_eigenvector_optima() const { return terms_.formula != Formula::pairwise_squares; }

 private:
  const Correlations& correlations_;
  Terms terms_;
  DenseOperator matrix_;
  DenseOperator squares_;
  std::unique_ptr<Objective<double>> objective_;
};

/// ln|Sigma| - ln|R| + tr(R Sigma^-1) - p. Pass 0 for a ln|R| that does not exist.
[[nodiscard]] Criterion maximum_likelihood(const Correlations& correlations, double log_determinant);
/// tr((I - R^-1 Sigma)^2) / 2
[[nodiscard]] Criterion generalized_least_squares(const Correlations& correlations,
                                                  const CorrelationInverse& inverse);
/// Users see tr((Sigma - R)^2), which is this many times the criterion below.
inline constexpr double least_squares_unit = 2;
/// tr((K (Sigma - R))^2) / 2 for K = diag(weights), whose smallest element should be about 1.
[[nodiscard]] Criterion least_squares(const Correlations& correlations, VectorXd weights);

}  // namespace efakit
