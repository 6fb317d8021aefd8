#include "scoring/model.hpp"

#include "linalg/woodbury.hpp"
#include "model/fit.hpp"

namespace efakit {

// Components can leave a variable no uniqueness at all.
ScoringModel::ScoringModel(const Sample& sample, MatrixXd loadings, const VectorXd& uniquenesses)
    : sample_(sample),
      loadings_(std::move(loadings)),
      uniquenesses_(uniquenesses.cwiseMax(1e-6)),
      weighted_(loadings_.array().colwise() / uniquenesses_.array()) {}

ScoringModel::ScoringModel(const Fit& fit)
    : ScoringModel(fit.sample, standardized(fit, fit.extraction.loadings), standardized_uniquenesses(fit)) {}

ScoringModel::ScoringModel(const Pca& pca)
    : ScoringModel(pca.sample, map(pca.correlations),
                   1 - map(pca.correlations).rowwise().squaredNorm().array()) {}

const std::optional<CorrelationInverse>& ScoringModel::inverse() const {
  // Smoothing leaves eigenvalues on an arbitrary floor, which would rule the inverse.
  if (!has_inverted_ && !sample_.summary().smoothed) inverse_ = try_invert(sample_);
  has_inverted_ = true;
  return inverse_;
}

MatrixXd ScoringModel::times(const In& block) const {
  return sample_.is_wide() ? times_fitted(block) : multiply(sample_.corr(), block);
}

MatrixXd ScoringModel::times_fitted(const In& block) const {
  return multiply(loadings_, cross(loadings_, block)) + uniquenesses_.asDiagonal() * block;
}

MatrixXd ScoringModel::solve_fitted(const In& block) const {
  return solve_model(loadings_, uniquenesses_, block);
}

}  // namespace efakit
