#include "rotation/problem.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

namespace efakit::rotation {
namespace {

/// With one group factor, every rotation has a bi-quartimin criterion of 0.
const Traits& deciding_traits(RotationMethod method, Index n_factors) {
  const bool is_flat =
      (method == RotationMethod::bifactor || method == RotationMethod::bifactor_oblique) && n_factors == 2;
  return traits_of(is_flat ? RotationMethod::quartimax : method);
}

}  // namespace

double magnitude(In values) {
  constexpr std::uint64_t exponent_bits = 0x7ff0000000000000U;
  const double largest = values.cwiseAbs().maxCoeff();
  if (largest == 0) return 1;
  const double normal = std::max(largest, std::numeric_limits<double>::min());
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(normal) & exponent_bits);
}

ArrayXd kaiser_weights(const MatrixXd& loadings) {
  ArrayXd weights = loadings.col(0).array().square();
  for (Index j = 1; j < loadings.cols(); ++j) weights += loadings.col(j).array().square();
  // Of squared lengths: a row under 1e-7 of the longest is about the error that an extraction leaves.
  const double noise = 1e-14 * weights.maxCoeff();
  if (weights.minCoeff() <= noise) weights = (weights > noise).select(weights, infinity);
  weights = weights.sqrt().inverse();
  return weights;
}

Problem::Problem(In loadings, const Vector& row_scale, const Rotation& rotation, Convention convention)
    : original_(loadings),
      rotation_(rotation),
      row_scale_(row_scale),
      rules_(rules_of(convention)),
      traits_(deciding_traits(rotation.method, loadings.cols())),
      loadings_(loadings) {
  if (!row_scale.empty()) loadings_.array().colwise() /= map(row_scale).array();
  magnitude_ = magnitude(loadings_);
  if (magnitude_ != 1) loadings_ *= 1 / magnitude_;
  if (is_normalized(rotation, convention)) {
    weights_ = kaiser_weights(loadings_);
    loadings_.array().colwise() *= weights_;
  }
}

Oblique Problem::oblique() const {
  if (!traits_.is_oblique || traits_.second_stage != nullptr) return Oblique::none;
  return traits_.has_general_factor ? Oblique::all_but_first : Oblique::all;
}

MatrixXd Problem::standardized(In values) const {
  MatrixXd result = values;
  if (!row_scale_.empty()) result.array().colwise() /= map(row_scale_).array();
  result *= 1 / magnitude_;
  return result;
}

MatrixXd Problem::weighted(In values) const {
  MatrixXd result = standardized(values);
  if (weights_.size() > 0) result.array().colwise() *= weights_;
  return result;
}

double Problem::orthomax_kappa() const {
  const auto p = static_cast<double>(loadings_.rows());
  return traits_.orthomax_weight(p, static_cast<double>(loadings_.cols())) / p;
}

double Problem::reported(double value) const {
  if (traits_.method != rotation_.method) return 0;
  if (traits_.reports_crawford_ferguson)
    value += (1 - orthomax_kappa()) * loadings_.rowwise().squaredNorm().squaredNorm() / 4;
  return unscaled(value);
}

double Problem::unscaled(double value) const {
  // One factor at a time, since a power of the unit may overflow where the result does not.
  for (int power = 0; power < traits_.degree; ++power) value *= unit();
  return value;
}

}  // namespace efakit::rotation
