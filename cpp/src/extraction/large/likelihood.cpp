#include "extraction/large/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"

namespace efakit::large {

Scores::Scores(const In& point) : whitener(point.cols(), point.cols()) {
  cross_lower(point, whitener);
  whitener.diagonal().array() += 1;
  log_determinant = cholesky(whitener) ? log_determinant_of_factor(whitener) : not_a_number;
  invert_lower(whitener);
  values = outer(point, whitener);
}

Likelihood::Likelihood(Root root, Bounds& bounds, Index n_factors)
    : root_(std::move(root)),
      bounds_(bounds),
      n_factors_(n_factors),
      floors_(bounds.values().cwiseMax(least_floor)),
      left_(floors_.size()),
      uniquenesses_(floors_.size()) {}

/// Z Psi^-1 Z'X, or with an anchor its change for a change X of the scores. A pass in double precision
/// becomes the anchor.
template <class T>
MatrixXd Likelihood::pass(const In& block) {
  const bool is_change = anchor_.scores.size() > 0;
  return root_.round_trip<T>(block, [&](Span variables, Columns<Eigen::MatrixX<T>> images) {
    const Index height = images.rows();
    MatrixXd loadings(height, variables.size);
    std::copy_n(images.data(), images.size(), loadings.data());
    if (is_change) loadings += anchor_.loadings.middleCols(variables.first, variables.size);
    if constexpr (std::is_same_v<T, double>)
      anchor_.loadings.middleCols(variables.first, variables.size) = loadings;
    for (Index j = 0; j < variables.size; ++j) {
      const Index i = variables.first + j;
      left_[i] = 1 - loadings.col(j).head(n_factors_).squaredNorm();
      uniquenesses_[i] = std::max(left_[i], floors_[i]);
    }
    for (Index j = 0; j < variables.size; ++j) {
      const Index i = variables.first + j;
      const double weight = 1 / uniquenesses_[i];
      const double* const now = &loadings(0, j);
      T* const out = &images(0, j);
      if (is_change) {
        const double old_weight = 1 / anchor_.uniquenesses[i];
        const double* const old = &anchor_.loadings(0, i);
        for (Index k = 0; k < height; ++k) out[k] = static_cast<T>((weight * now[k]) - (old_weight * old[k]));
      } else {
        for (Index k = 0; k < height; ++k) out[k] *= static_cast<T>(weight);
      }
    }
  });
}

/// The sum of the derivatives of f by the logarithms of the floors.
double Likelihood::pressure() const {
  return is_on_bound() ? (1 - (left_.array() / uniquenesses_.array())).sum() : 0;
}

double Likelihood::held_back() const { return pressure() * std::log(uniqueness_bound / least_floor); }

/// With Y = G S, the gradient is 2 (S (I + S'Y) - Y) T. On a floor, ln psi gives way to its tangent.
double Likelihood::finish(const Scores& scores, const MatrixXd& image, MatrixXd& gradient) const {
  MatrixXd inner = cross(scores.values, image);
  inner.diagonal().array() += 1;
  MatrixXd residual = image;
  multiply(scores.values, inner, residual, Into::subtract);
  gradient.resize(image.rows(), image.cols());
  multiply(residual, MatrixXd(-2 * scores.whitener), gradient);
  return scores.log_determinant + sum_of_logs(uniquenesses_.data(), uniquenesses_.size()) - pressure();
}

double Likelihood::evaluate(const In& point, MatrixXd& gradient) {
  const Scores scores(point);
  if (anchor_.scores.size() == 0) return finish(scores, pass<float>(scores.values), gradient);
  MatrixXd image = pass<float>(MatrixXd(scores.values - anchor_.scores));
  image += anchor_.image;
  return finish(scores, image, gradient);
}

double Likelihood::anchor(const In& point, MatrixXd& gradient) {
  release();
  const Scores scores(point);
  anchor_.loadings.resize(Root::padded(n_factors_), root_.n_variables());
  anchor_.image = pass<double>(scores.values);
  anchor_.scores = scores.values;
  anchor_.uniquenesses = uniquenesses_;
  return finish(scores, anchor_.image, gradient);
}

void Likelihood::release() { anchor_.scores.resize(0, 0); }

MatrixXd Likelihood::weighted_gram(const In& block) { return pass<float>(block); }

Parameters Likelihood::parameters(const In& point) const {
  Scores scores(point);
  const bool is_change = anchor_.scores.size() > 0;
  if (is_change) scores.values -= anchor_.scores;
  Parameters result;
  result.resize(root_.n_variables(), n_factors_);
  root_.cross(scores.values, result.loadings());
  if (is_change) result.loadings() += anchor_.loadings.topRows(n_factors_).transpose();
  result.uniquenesses().setOnes();
  for (Index k = 0; k < n_factors_; ++k) result.uniquenesses() -= result.values.col(k).cwiseAbs2();
  return result;
}

double Likelihood::rounding() const {
  return 4 * std::numeric_limits<float>::epsilon() * uniquenesses_.cwiseInverse().sum();
}

bool Likelihood::is_too_precise() const {
  // At most m variables can have factors to themselves.
  const auto is_tiny = left_.array() < least_floor;
  return is_tiny.count() > n_factors_ || (is_tiny && bounds_.values().array() < least_floor).any();
}

bool Likelihood::settle_bounds() {
  bounds_.settle();
  const VectorXd before = std::exchange(floors_, bounds_.values().cwiseMax(least_floor));
  return floors_ != before;
}

}  // namespace efakit::large
