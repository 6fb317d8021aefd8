// Score weights (Grice 2001), with L the pattern, S the structure and Psi the uniquenesses.
#include "correlation/dimensions.hpp"
#include "efakit/conventions.hpp"
#include "efakit/scores.hpp"
#include "extraction/traits.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "model/fit.hpp"
#include "scoring/model.hpp"

namespace efakit {
namespace {

// Sound scores vary less than their factors. At twice as much, they err more than a guess of 0 does.
constexpr double largest_score_variance = 2;

/// B (B'R B)^-1/2: the nearest weights whose scores are uncorrelated, with unit variance.
MatrixXd whitened(const MatrixXd& weights, const ScoringModel& model) {
  return multiply(weights, symmetric_power(cross(weights, model.times(weights)), -0.5));
}

/// R^-1 A, unless R is so nearly singular that it blows up the misfit of A. Then Sigma^-1 A.
MatrixXd regression_weights(const Fit& fit, const ScoringModel& model) {
  if (const std::optional<CorrelationInverse>& inverse = model.inverse()) {
    MatrixXd weights = cross(inverse->factor, multiply(inverse->factor, model.loadings()));
    const bool is_blown_up =
        inverse->is_collinear() &&
        eigenvalues_of(cross(weights, model.times_fitted(weights)))[0] > largest_score_variance;
    if (!is_blown_up || rules_of(fit.options.convention).always_scores_by_inverse) return weights;
  }
  return model.solve_fitted(model.loadings());
}

/// W T'^-1 scores the rotated factors if W scores the unrotated ones.
MatrixXd for_rotated(const MatrixXd& weights, const Fit& fit) {
  return outer(weights, inverse(fit.rotated.rotation_matrix));
}

/// Components are exact sums of the variables, A (A'A)^-1, so there is nothing to estimate.
MatrixXd component_weights(const Fit& fit, ScoreMethod method) {
  MatrixXd weights = map(fit.extraction.loadings);
  for (Index k = 0; k < weights.cols(); ++k) {
    if (!weights.col(k).isZero(0)) weights.col(k) /= weights.col(k).squaredNorm();
  }
  weights = for_rotated(units_of(fit.sample, fit.options.standardize).asDiagonal() * weights, fit);
  if (method != ScoreMethod::anderson_rubin) return weights;
  return multiply(weights, symmetric_power(fit.rotated.factor_correlations, -0.5));
}

}  // namespace

MatrixXd standardized_weights(const Fit& fit, const ScoringModel& model, ScoreMethod method) {
  if (traits_of(fit.options.method).is_components) return component_weights(fit, method);
  const MatrixXd& weighted = model.weighted_loadings();
  switch (method) {
    case ScoreMethod::regression:  // R^-1 S
      return for_rotated(regression_weights(fit, model), fit);
    case ScoreMethod::bartlett:  // Psi^-1 L (L'Psi^-1 L)^-1
      return for_rotated(multiply(weighted, symmetric_power(cross(model.loadings(), weighted), -1)), fit);
    case ScoreMethod::anderson_rubin:  // Psi^-1 L, whitened
      return whitened(multiply(weighted, fit.rotated.rotation_matrix), model);
    case ScoreMethod::ten_berge:  // R^-1 A, whitened and turned, so that the scores correlate as Phi
      return for_rotated(whitened(regression_weights(fit, model), model), fit);
  }
  throw InputError(Kind::option, "Unknown score method.");
}

Matrix score_weights(const Fit& fit, ScoreMethod method) {
  const VectorXd units = units_of(fit.sample, fit.options.standardize);
  return to_matrix(standardized_weights(fit, ScoringModel(fit), method).array().colwise() / units.array());
}

// sqrt(diag(S'Sigma^-1 S)) (Guttman 1955)
Vector determinacy(const Fit& fit) {
  const MatrixXd structure = standardized(fit, fit.rotated.structure);
  const bool is_exact = traits_of(fit.options.method).is_components;
  const MatrixXd weights =
      is_exact ? component_weights(fit, ScoreMethod::regression) : ScoringModel(fit).solve_fitted(structure);
  return to_vector(
      structure.cwiseProduct(weights).colwise().sum().transpose().cwiseMax(0).cwiseMin(1).cwiseSqrt());
}

}  // namespace efakit
