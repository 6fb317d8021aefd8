#include "reliability/omega.hpp"

#include <utility>

#include "correlation/inverse.hpp"
#include "linalg/products.hpp"
#include "model/fit.hpp"
#include "reliability/keys.hpp"

namespace efakit {

Fit unrotated_fit(const Sample& sample, Index n_factors, Method method) {
  FitOptions options{.method = method};
  options.rotation.method = RotationMethod::none;
  return estimate(sample, n_factors, options);
}

Fit omega_model(const Sample& sample, Index n_factors) {
  return unrotated_fit(sample, n_factors, try_invert(sample) ? Method::ml : Method::uls);
}

KeyedSum::KeyedSum(const Sample& sample, VectorXd keys) : keys_(std::move(keys)) {
  if (has_thresholds(sample)) {
    ordinal_.emplace(sample, keys_);
  } else {
    variance_ = variance_of_sum(sample, keys_);
  }
}

double KeyedSum::explained_by(const MatrixXd& loadings) const {
  return ordinal_ ? ordinal_->omega(loadings) : cross(loadings, keys_).squaredNorm() / variance_;
}

double KeyedSum::omega_total(const Fit& model) const {
  if (ordinal_) return ordinal_->omega(standardized(model, model.extraction.loadings));
  // Reversing items leaves the uniquenesses alone.
  return 1 - (standardized_uniquenesses(model).sum() / variance_);
}

}  // namespace efakit
