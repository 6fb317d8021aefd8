// Score weights (Grice 2001), with L the pattern, S the structure and Psi the uniquenesses.
#include "correlation/dimensions.hpp"
#include "efakit/conventions.hpp"
#include "efakit/scores.hpp"
#include "extraction/traits.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "model/fit.hpp"
#include "scoring/basis.hpp"
#include "scoring/model.hpp"

namespace efakit {
namespace {

// Sound scores vary less than their factors. At twice as much, they err more than a guess of 0 does.
constexpr double largest_score_variance = 2;

/// B'R B
MatrixXd covariance_of(const MatrixXd& weights, const ScoringModel& model) {
  return cross(weights, model.times(weights));
}

/// B (B'R B)^-1/2: the nearest weights whose scores are uncorrelated, with unit variance.
MatrixXd whitened(const MatrixXd& weights, const MatrixXd& covariance) {
  return multiply(weights, symmetric_power(covariance, -0.5));
}

MatrixXd whitened(const MatrixXd& weights, const ScoringModel& model) {
  return whitened(weights, covariance_of(weights, model));
}

/// R^-1 A, unless R is so nearly singular that it blows up the misfit of A. Then Sigma^-1 A.
MatrixXd regression_weights(const Fit& fit, const ScoringModel& model) {
  if (const ScoreBasis* kept = kept_score_basis(fit)) return map(kept->regression);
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

/// The covariance of each score with itself.
ArrayXd variances(const MatrixXd& weights, const ScoringModel& model) {
  return weights.cwiseProduct(model.times(weights)).colwise().sum().transpose();
}

/// Components of ordinal items are sums of latent variables. Their categories' means stand in for those, and
/// vary less, so the sums are scaled back to variance 1. An empty component stays 0.
MatrixXd with_unit_variance(const MatrixXd& weights, const ScoringModel& model) {
  const ArrayXd found = variances(weights, model);
  return weights * (found > 0).select(found.rsqrt(), 0).matrix().asDiagonal();
}

/// Components are exact sums of the variables, A (A'A)^-1, so there is nothing to estimate.
MatrixXd unrotated_component_weights(const Fit& fit) {
  MatrixXd weights = map(fit.extraction.loadings);
  for (Index k = 0; k < weights.cols(); ++k) {
    if (!weights.col(k).isZero(0)) weights.col(k) /= weights.col(k).squaredNorm();
  }
  return units_of(fit.sample, fit.options.standardize).asDiagonal() * weights;
}

MatrixXd component_weights(const Fit& fit, const ScoringModel& model, ScoreMethod method) {
  const MatrixXd unrotated = model.attenuated(unrotated_component_weights(fit));
  MatrixXd weights = for_rotated(unrotated, fit);
  if (model.items() == nullptr) {
    if (method != ScoreMethod::anderson_rubin) return weights;
    return multiply(weights, symmetric_power(fit.rotated.factor_correlations, -0.5));
  }
  if (method == ScoreMethod::anderson_rubin) return whitened(weights, model);
  if (method == ScoreMethod::ten_berge) return for_rotated(whitened(unrotated, model), fit);
  return with_unit_variance(weights, model);
}

bool expects_gaps_filled_by_matrix(const Sample& sample) {
  return sample.summary().missing != Missing::raise && has_rows_to_fill_gaps(sample);
}

}  // namespace

MatrixXd standardized_weights(const Fit& fit, const ScoringModel& model, ScoreMethod method) {
  if (traits_of(fit.options.method).is_components) return component_weights(fit, model, method);
  const MatrixXd& weighted = model.weighted_loadings();
  const ScoreBasis* kept = kept_score_basis(fit);
  switch (method) {
    case ScoreMethod::regression:  // R^-1 S
      return for_rotated(regression_weights(fit, model), fit);
    case ScoreMethod::bartlett:  // Psi^-1 L (L'Psi^-1 L)^-1
      return for_rotated(multiply(weighted, symmetric_power(cross(model.loadings(), weighted), -1)), fit);
    case ScoreMethod::anderson_rubin: {  // Psi^-1 L, whitened
      const Matrix& turn = fit.rotated.rotation_matrix;
      const MatrixXd covariance =
          kept != nullptr ? MatrixXd(map(kept->weighted_covariance)) : covariance_of(weighted, model);
      return whitened(multiply(weighted, turn), cross(turn, multiply(covariance, turn)));
    }
    case ScoreMethod::ten_berge: {  // R^-1 A, whitened and turned, so that the scores correlate as Phi
      const MatrixXd weights = regression_weights(fit, model);
      return for_rotated(kept != nullptr ? whitened(weights, MatrixXd(map(kept->regression_covariance)))
                                         : whitened(weights, model),
                         fit);
    }
  }
  throw InputError(Kind::option, "Unknown score method.");
}

bool components_score_by_matrix(const Sample& sample) {
  return has_thresholds(sample) || expects_gaps_filled_by_matrix(sample);
}

std::optional<ScoreBasis> score_basis(const Fit& fit) {
  const Sample& sample = fit.sample;
  if (has_thresholds(sample)) return {};
  const ScoringModel model(fit);
  if (expects_gaps_filled_by_matrix(sample) && model.inverse()) return {};
  ScoreBasis basis;
  const std::optional<CorrelationInverse> of_smoothed =
      sample.summary().smoothed ? try_invert(sample) : std::nullopt;
  if (const auto& inverse = of_smoothed ? of_smoothed : model.inverse())
    basis.inverse_diagonal = to_vector(inverse->diagonal);
  if (traits_of(fit.options.method).is_components) return basis;
  const MatrixXd weights = regression_weights(fit, model);
  basis.regression = to_matrix(weights);
  basis.regression_covariance = to_matrix(covariance_of(weights, model));
  basis.weighted_covariance = to_matrix(covariance_of(model.weighted_loadings(), model));
  return basis;
}

MatrixXd standardized_weights(const Pca& pca, const ScoringModel& model) {
  MatrixXd weights = units_of(pca.sample, pca.standardize).asDiagonal() * map(pca.eigenvectors);
  if (model.items() == nullptr) return weights;
  return with_unit_variance(model.attenuated(weights), model) *
         map(pca.eigenvalues).cwiseMax(0).cwiseSqrt().asDiagonal();
}

// A score covaries with its factor by diag(S'W). For W = Sigma^-1 S that is its variance too, and the
// correlation is the root (Guttman 1955). A component's score has variance 1.
Vector determinacy(const Fit& fit) {
  const ScoringModel model(fit);
  const MatrixXd structure = model.attenuated(standardized(fit, fit.rotated.structure));
  const bool is_components = traits_of(fit.options.method).is_components;
  const MatrixXd weights =
      is_components ? component_weights(fit, model, ScoreMethod::regression) : model.solve_fitted(structure);
  const VectorXd covariances =
      structure.cwiseProduct(weights).colwise().sum().transpose().cwiseMax(0).cwiseMin(1);
  return is_components ? to_vector(covariances) : to_vector(covariances.cwiseSqrt());
}

}  // namespace efakit
