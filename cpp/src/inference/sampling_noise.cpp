// With A the loadings, M = A'Psi^-1 A, Bartlett's weights B = Psi^-1 A M^-1 and the projector
// P = I - Psi^-1/2 A M^-1 A'Psi^-1/2, an error dS in the covariances moves the estimates by
//
//   dA = (I - AB'/2) (dS - dPsi) B,
//
// where dPsi depends only on a part of dS that is independent of dS B. Under normality, with
// C C' = B'Sigma B = I + M^-1 and K K' = P o P,
//
//   sqrt(n) dPsi = sqrt(2) Psi K'^-1 z,    sqrt(n) (I - AB'/2) dS B = (A C W / 2 + Psi^1/2 P N) C',
//
// for standard normal z (p) and N (p x m), and W = (G + G') / sqrt(2) with G standard normal (m x m).
#include "inference/sampling_noise.hpp"

#include <cmath>
#include <numbers>

#include "efakit/errors.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"

namespace efakit {
namespace {

void require_identified(bool holds) {
  if (holds) return;
  throw InputError(
      Kind::undefined,
      "The model is not identified, as when a factor has fewer than three variables, so it has no standard "
      "errors. Fit fewer factors.");
}

}  // namespace

SamplingNoise::SamplingNoise(const MatrixXd& loadings, const VectorXd& uniquenesses)
    : loadings_(loadings), uniquenesses_(uniquenesses) {
  const ArrayXd roots = uniquenesses.array().sqrt();
  const MatrixXd scaled = loadings.array().colwise() / roots;
  score_factor_ = cross(scaled, scaled);
  require_identified(!std::isnan(invert_definite(score_factor_)) && score_factor_.maxCoeff() < 1e10);
  weights_ = multiply(scaled, score_factor_);
  projector_ = MatrixXd::Identity(loadings.rows(), loadings.rows());
  outer(weights_, scaled, projector_, Into::subtract);
  weights_.array().colwise() /= roots;
  score_factor_.diagonal().array() += 1;
  require_identified(cholesky(score_factor_));
  uniqueness_factor_ = projector_.cwiseAbs2();
  require_identified(cholesky(uniqueness_factor_) && uniqueness_factor_.diagonal().minCoeff() > 1e-6);
  invert_lower(uniqueness_factor_);
}

Index SamplingNoise::n_sources() const {
  return loadings_.rows() + loadings_.size() + (loadings_.cols() * loadings_.cols());
}

Perturbation SamplingNoise::source(Index index) const {
  const Index p = loadings_.rows();
  const Index m = loadings_.cols();
  if (index < p) return of_uniquenesses(index);
  index -= p;
  const Index pair = index - (p * m);
  return {.loadings = pair < 0 ? across_factors(index / m, index % m) : within_factors(pair / m, pair % m),
          .uniquenesses = VectorXd::Zero(p)};
}

Perturbation SamplingNoise::of_uniquenesses(Index index) const {
  Perturbation change;
  change.uniquenesses =
      std::numbers::sqrt2 * uniquenesses_.cwiseProduct(uniqueness_factor_.row(index).transpose());
  change.loadings = weights_.array().colwise() * -change.uniquenesses.array();
  const MatrixXd shared = cross(weights_, change.loadings) / 2;
  multiply(loadings_, shared, change.loadings, Into::subtract);
  return change;
}

MatrixXd SamplingNoise::across_factors(Index variable, Index factor) const {
  const VectorXd column = uniquenesses_.cwiseSqrt().cwiseProduct(projector_.col(variable));
  return outer(column, score_factor_.col(factor));
}

MatrixXd SamplingNoise::within_factors(Index first, Index second) const {
  const MatrixXd product = outer(score_factor_.col(first), score_factor_.col(second));
  const MatrixXd symmetric = (product + product.transpose()) / (2 * std::numbers::sqrt2);
  return multiply(loadings_, symmetric);
}

}  // namespace efakit
