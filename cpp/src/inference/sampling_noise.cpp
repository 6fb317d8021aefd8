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
#include <memory>
#include <numbers>

#include "efakit/errors.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "model/fit.hpp"

namespace efakit {
namespace {

class NormalNoise final : public SamplingNoise {
 public:
  explicit NormalNoise(const Fit& fit);

  [[nodiscard]] Index n_sources() const override;
  [[nodiscard]] Perturbation source(Index index) const override;

 private:
  /// These three change the solution for the covariances, whose variances were 1, and are times sqrt(n).
  [[nodiscard]] Perturbation of_uniquenesses(Index index) const;
  [[nodiscard]] MatrixXd across_factors(Index variable, Index factor) const;
  [[nodiscard]] MatrixXd within_factors(Index first, Index second) const;

  MatrixXd loadings_;
  VectorXd uniquenesses_;
  double root_n_;
  /// B, C, P and K^-1 of the formulas above.
  MatrixXd weights_;
  MatrixXd score_factor_;
  MatrixXd projector_;
  MatrixXd uniqueness_factor_;
};

NormalNoise::NormalNoise(const Fit& fit)
    : loadings_(standardized(fit, fit.extraction.loadings)),
      uniquenesses_(standardized_uniquenesses(fit)),
      root_n_(std::sqrt(fit.sample.n_obs().value_or(not_a_number))) {
  const ArrayXd roots = uniquenesses_.array().sqrt();
  const MatrixXd scaled = loadings_.array().colwise() / roots;
  score_factor_ = cross(scaled, scaled);
  require_identified(!std::isnan(invert_definite(score_factor_)) && score_factor_.maxCoeff() < 1e10);
  weights_ = multiply(scaled, score_factor_);
  projector_ = MatrixXd::Identity(loadings_.rows(), loadings_.rows());
  outer(weights_, scaled, projector_, Into::subtract);
  weights_.array().colwise() /= roots;
  score_factor_.diagonal().array() += 1;
  require_identified(cholesky(score_factor_));
  uniqueness_factor_ = projector_.cwiseAbs2();
  require_identified(cholesky(uniqueness_factor_) && uniqueness_factor_.diagonal().minCoeff() > 1e-6);
  invert_lower(uniqueness_factor_);
}

Index NormalNoise::n_sources() const {
  return loadings_.rows() + loadings_.size() + (loadings_.cols() * loadings_.cols());
}

Perturbation NormalNoise::source(Index index) const {
  const Index p = loadings_.rows();
  const Index m = loadings_.cols();
  Perturbation change;
  if (index < p) {
    change = of_uniquenesses(index);
  } else {
    const Index cell = index - p;
    const Index pair = cell - (p * m);
    change.loadings = pair < 0 ? across_factors(cell / m, cell % m) : within_factors(pair / m, pair % m);
    change.uniquenesses.setZero(p);
  }
  // The fitted variances equal the sample's, so they carry its error in the standard deviations.
  change.deviations =
      (loadings_.cwiseProduct(change.loadings).rowwise().sum() + (change.uniquenesses / 2)) / root_n_;
  change.loadings = (change.loadings / root_n_) - (change.deviations.asDiagonal() * loadings_);
  change.uniquenesses = (change.uniquenesses / root_n_) - (2 * change.deviations.cwiseProduct(uniquenesses_));
  return change;
}

Perturbation NormalNoise::of_uniquenesses(Index index) const {
  Perturbation change;
  change.uniquenesses =
      std::numbers::sqrt2 * uniquenesses_.cwiseProduct(uniqueness_factor_.row(index).transpose());
  change.loadings = weights_.array().colwise() * -change.uniquenesses.array();
  const MatrixXd shared = cross(weights_, change.loadings) / 2;
  multiply(loadings_, shared, change.loadings, Into::subtract);
  return change;
}

MatrixXd NormalNoise::across_factors(Index variable, Index factor) const {
  const VectorXd column = uniquenesses_.cwiseSqrt().cwiseProduct(projector_.col(variable));
  return outer(column, score_factor_.col(factor));
}

MatrixXd NormalNoise::within_factors(Index first, Index second) const {
  const MatrixXd product = outer(score_factor_.col(first), score_factor_.col(second));
  const MatrixXd symmetric = (product + product.transpose()) / (2 * std::numbers::sqrt2);
  return multiply(loadings_, symmetric);
}

}  // namespace

void require_identified(bool holds) {
  if (holds) return;
  throw InputError(
      Kind::undefined,
      "The model is not identified, as when a factor has fewer than three variables, so it has no standard "
      "errors. Fit fewer factors.");
}

std::unique_ptr<SamplingNoise> normal_noise(const Fit& fit) { return std::make_unique<NormalNoise>(fit); }

}  // namespace efakit
