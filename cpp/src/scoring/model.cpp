#include "scoring/model.hpp"

#include <utility>

#include "extraction/traits.hpp"
#include "linalg/woodbury.hpp"
#include "model/fit.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

constexpr double least_uniqueness = 1e-6;

ScoredItems scored_items(const Sample& sample, const MatrixXd& loadings, const VectorXd& uniquenesses) {
  const Index p = sample.n_variables();
  require_memory(4 * static_cast<double>(p) * static_cast<double>(p), "scoring ordinal items");
  ScoredItems items;
  items.values = item_values(sample, ItemCoding::latent_means);
  items.slopes = VectorXd::NullaryExpr(p, [&](Index j) { return items.values[j].slope; });
  items.correlations = implied_correlations(items.values, sample.corr());
  // Sigma's diagonal is not 1 under GLS or on the bound. Scaled to 1 it stays definite, and then so is C.
  const MatrixXd scaled =
      loadings.array().colwise() * (loadings.rowwise().squaredNorm() + uniquenesses).array().rsqrt();
  MatrixXd fitted = outer(scaled, scaled);
  fitted.diagonal().setOnes();
  items.precision = implied_correlations(items.values, fitted);
  items.log_determinant = invert_definite(items.precision);
  return items;
}

}  // namespace

VectorXd positive_uniquenesses(const Fit& fit) {
  return standardized_uniquenesses(fit).cwiseMax(traits_of(fit.options.method).iterates ? 0
                                                                                        : least_uniqueness);
}

ScoringModel::ScoringModel(Sample sample, MatrixXd loadings, VectorXd uniquenesses)
    : sample_(std::move(sample)), loadings_(std::move(loadings)), uniquenesses_(std::move(uniquenesses)) {
  if (has_thresholds(sample_)) {
    items_ = std::make_shared<const ScoredItems>(scored_items(sample_, loadings_, uniquenesses_));
    loadings_ = attenuated(loadings_);
    uniquenesses_ = 1 - (items_->slopes.array().square() * (1 - uniquenesses_.array()));
  }
  weighted_ = loadings_.array().colwise() / uniquenesses_.array();
}

ScoringModel::ScoringModel(const Fit& fit)
    : ScoringModel(fit.sample, standardized(fit, fit.extraction.loadings), positive_uniquenesses(fit)) {
  if (const ScoreBasis* kept = kept_score_basis(fit)) {
    has_inverted_ = true;
    has_lost_inverse_ = !kept->inverse_diagonal.empty() && !sample_.summary().smoothed;
  }
}

ScoringModel::ScoringModel(const Pca& pca)
    : ScoringModel(pca.sample, map(pca.correlations),
                   (1 - map(pca.correlations).rowwise().squaredNorm().array()).max(least_uniqueness)) {}

const std::optional<CorrelationInverse>& ScoringModel::inverse() const {
  if (has_lost_inverse_) {
    throw InputError(
        Kind::needs_rows,
        "A row has missing values. Scoring it needs the correlation matrix, which was not stored "
        "with so many variables. Store the fit with corr=True, or use Bartlett's scores of factors.");
  }
  // Smoothing leaves eigenvalues on an arbitrary floor, which would rule the inverse.
  if (!has_inverted_ && !items_ && !sample_.summary().smoothed) inverse_ = try_invert(sample_);
  has_inverted_ = true;
  return inverse_;
}

bool has_rows_to_fill_gaps(const Sample& sample) {
  return sample.summary().n_rows.value_or(infinity) >= 2 * static_cast<double>(sample.n_variables());
}

MatrixXd ScoringModel::attenuated(MatrixXd block) const {
  if (items_) block.array().colwise() *= items_->slopes.array();
  return block;
}

MatrixXd ScoringModel::times(const In& block) const {
  if (items_) return multiply(items_->correlations, block);
  return sample_.is_wide() || sample_.is_matrix_free() ? times_fitted(block)
                                                       : multiply(sample_.corr(), block);
}

MatrixXd ScoringModel::times_fitted(const In& block) const {
  return multiply(loadings_, cross(loadings_, block)) + uniquenesses_.asDiagonal() * block;
}

MatrixXd ScoringModel::solve_fitted(const In& block) const {
  return items_ ? multiply(items_->precision, block) : solve_model(loadings_, uniquenesses_, block);
}

}  // namespace efakit
