#include "rotation/problem.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "rotation/methods.hpp"

namespace efakit::rotation {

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
  const double noise = 1e-14 * weights.maxCoeff();
  if (weights.minCoeff() <= noise) weights = (weights > noise).select(weights, infinity);
  weights = weights.sqrt().inverse();
  return weights;
}

Problem::Problem(In loadings, const Vector& row_scale, const Rotation& rotation, Convention convention)
    : original_(loadings),
      rotation_(rotation),
      row_scale_(row_scale),
      convention_(convention),
      loadings_(loadings) {
  if (!row_scale.empty()) loadings_.array().colwise() /= map(row_scale).array();
  magnitude_ = magnitude(loadings_);
  if (magnitude_ != 1) loadings_ *= 1 / magnitude_;
  if (is_normalized(rotation, convention)) {
    weights_ = kaiser_weights(loadings_);
    loadings_.array().colwise() *= weights_;
  }
}

RotationMethod Problem::method() const {
  // With one group factor, every rotation has a bifactor criterion of 0.
  const bool is_flat = rotation_.method == RotationMethod::bifactor && loadings_.cols() == 2;
  return is_flat ? RotationMethod::quartimax : rotation_.method;
}

bool Problem::is_oblique() const { return efakit::is_oblique(method()) && !is_orthomax(method()); }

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

Objective Problem::objective() const { return {loadings(), criterion(), is_oblique()}; }

std::unique_ptr<Criterion> Problem::criterion() const {
  const Index p = loadings_.rows();
  switch (method()) {
    case RotationMethod::geomin:
    case RotationMethod::geomin_orthogonal:
      return geomin(std::clamp(rotation_.delta / unit() / unit(), 1e-100, 1e100));
    case RotationMethod::target:
    case RotationMethod::target_orthogonal:
      return distance_to(weighted(rotation_.target));
    case RotationMethod::bifactor:
      return bifactor();
    case RotationMethod::oblimin:
      return oblimin(rotation_.gamma);
    case RotationMethod::crawford_ferguson:
      return crawford_ferguson(rotation_.kappa);
    default:
      return crawford_ferguson(orthomax_weight(method(), p, loadings_.cols()) / static_cast<double>(p));
  }
}

double Problem::unscaled(double value) const {
  const bool is_quadratic = has_target(method()) || method() == RotationMethod::geomin ||
                            method() == RotationMethod::geomin_orthogonal;
  const double once = value * unit() * unit();
  return is_quadratic ? once : once * unit() * unit();
}

}  // namespace efakit::rotation
