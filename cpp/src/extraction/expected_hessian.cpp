#include "extraction/expected_hessian.hpp"

#include <cmath>

#include "efakit/fit.hpp"
#include "linalg/cholesky.hpp"

namespace efakit {
namespace {

// The expected Hessian vanishes along a factor that fades away, and along the uniqueness of a variable
// that has a factor to itself. These floors keep the steps finite; they do not move the optimum.
constexpr double weakest_factor = 0.03;
constexpr double least_curvature = 1e-4;

}  // namespace

void ExpectedHessian::resize(Index n_variables, Index n_factors) {
  dual_.resize(n_variables, n_factors);
  square_.resize(n_factors, n_factors);
  reduced_.resize(n_variables);
  flexibility_.setOnes(n_variables);
}

void ExpectedHessian::invert_inner(const Metric& metric) {
  inner_inverse_ = metric.inner;
  if (!std::isnan(invert_definite(inner_inverse_)) &&
      inner_inverse_.diagonal().maxCoeff() * weakest_factor < 1)
    return;
  inner_inverse_ = metric.inner;
  inner_inverse_.diagonal().array() += weakest_factor + (1e-12 * metric.inner.trace());
  (void)invert_definite(inner_inverse_);
}

/// Leaves g_psi + J'g_L in `reduced_`, and L'g_L in `square_`.
void ExpectedHessian::reduce(const Parameters& point, const Parameters& gradient, Metric& metric) {
  cross(point.loadings(), gradient.loadings(), square_);
  multiply(dual_, square_, metric.spare);
  reduced_ = gradient.uniquenesses();
  for (Index k = 0; k < dual_.cols(); ++k) {
    reduced_ -= dual_.col(k).cwiseProduct(gradient.values.col(k) - 0.5 * metric.spare.col(k));
  }
}

/// loadings += (I - L U'/2) block
void ExpectedHessian::add_projected(const Parameters& point, const MatrixXd& block, Out loadings) {
  cross(dual_, block, square_);
  square_ *= -0.5;
  loadings += block;
  multiply(point.loadings(), square_, loadings, Into::add);
}

bool ExpectedHessian::update(const Parameters& point, const Parameters& gradient, Metric& metric) {
  invert_inner(metric);
  multiply(metric.weighted, inner_inverse_, dual_);
  const auto psi = point.uniquenesses();
  const bool any_on_bound = psi.minCoeff() <= uniqueness_bound;
  bool newly_held = false;
  if (any_on_bound) {
    reduce(point, gradient, metric);
    for (Index i = 0; i < psi.size(); ++i) {
      const bool held = psi[i] <= uniqueness_bound && reduced_[i] > 0;
      newly_held = newly_held || (held && flexibility_[i] > 0);
      reduced_[i] = held ? 0 : 1;
    }
  }
  flexibility_ = metric.weights;
  for (Index k = 0; k < dual_.cols(); ++k) flexibility_ -= dual_.col(k).cwiseProduct(metric.weighted.col(k));
  flexibility_ = (flexibility_.cwiseAbs2() + least_curvature * metric.weights).cwiseInverse();
  if (any_on_bound) flexibility_.array() *= reduced_.array();
  return newly_held;
}

void ExpectedHessian::solve(const Criterion& criterion, const Parameters& point, Metric& metric,
                            Parameters& vector) {
  reduce(point, vector, metric);
  vector.uniquenesses() = reduced_.cwiseProduct(flexibility_);
  criterion.unweight(point, vector.loadings(), square_, metric.spare);
  multiply(metric.spare, inner_inverse_, vector.loadings());
  for (Index k = 0; k < dual_.cols(); ++k) {
    metric.spare.col(k) = 0.5 * vector.values.col(k) - vector.uniquenesses().cwiseProduct(dual_.col(k));
  }
  vector.loadings().setZero();
  add_projected(point, metric.spare, vector.loadings());
}

void ExpectedHessian::follow(const Parameters& point, const VectorXd& change, Metric& metric, Out loadings) {
  metric.spare = (-change).asDiagonal() * dual_;
  add_projected(point, metric.spare, loadings);
}

}  // namespace efakit
