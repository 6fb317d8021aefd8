#include "extraction/expected_hessian.hpp"

#include <cmath>

#include "kernels/strips.hpp"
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
  inverse_curvature_.setOnes(n_variables);
}

void ExpectedHessian::invert_inner(const Metric& metric) {
  inner_inverse_ = metric.inner;
  if (!std::isnan(invert_definite(inner_inverse_)) &&
      inner_inverse_.diagonal().maxCoeff() * weakest_factor < 1)
    return;
  inner_inverse_ = metric.inner;
  // The second term keeps the ridge above the rounding error of a large C.
  inner_inverse_.diagonal().array() += weakest_factor + (1e-12 * metric.inner.trace());
  (void)invert_definite(inner_inverse_);
}

/// Leaves g_psi + J'g_L in `reduced_`, and L'g_L in `square_`.
void ExpectedHessian::reduce(const Parameters& point, const Parameters& gradient, Metric& metric) {
  cross(point.loadings(), gradient.loadings(), square_);
  multiply(dual_, square_, metric.spare);
  const In dual = dual_;
  const In derivatives = gradient.values;
  const In along = metric.spare;
  Out reduced = reduced_;
  for_each_strip(dual.rows(), [&](auto rows) {
    auto sum = rows(derivatives, dual.cols()).eval();
    for (Index k = 0; k < dual.cols(); ++k)
      sum -= rows(dual, k) * (rows(derivatives, k) - (0.5 * rows(along, k)));
    rows(reduced) = sum;
  });
}

/// loadings -= L U'block / 2
void ExpectedHessian::project(const Parameters& point, const In& block, Out loadings) {
  cross(dual_, block, square_);
  square_ *= 0.5;
  multiply(point.loadings(), square_, loadings, Into::subtract);
}

bool ExpectedHessian::update(const Parameters& point, const Parameters& gradient, const Bounds& bounds,
                             Metric& metric) {
  invert_inner(metric);
  multiply(metric.weighted, inner_inverse_, dual_);
  const auto psi = point.uniquenesses();
  const bool any_on_bound = bounds.is_reached(psi);
  bool newly_held = false;
  if (any_on_bound) {
    reduce(point, gradient, metric);
    for (Index i = 0; i < psi.size(); ++i) {
      const bool held = psi[i] <= bounds.values()[i] && reduced_[i] > 0;
      newly_held = newly_held || (held && inverse_curvature_[i] > 0);
      reduced_[i] = held ? 0 : 1;
    }
  }
  const In dual = dual_;
  const In weighted = metric.weighted;
  const In weights = metric.weights;
  Out inverse_curvature = inverse_curvature_;
  for_each_strip(dual.rows(), [&](auto rows) {
    auto diagonal = rows(weights).eval();
    for (Index k = 0; k < dual.cols(); ++k) diagonal -= rows(dual, k) * rows(weighted, k);
    rows(inverse_curvature) = (diagonal.square() + (least_curvature * rows(weights))).inverse();
  });
  if (any_on_bound) inverse_curvature_.array() *= reduced_.array();
  return newly_held;
}

void ExpectedHessian::solve(const Criterion& criterion, const Parameters& point, Metric& metric,
                            Parameters& vector) {
  reduce(point, vector, metric);
  criterion.unweight(point, vector.loadings(), square_, metric.spare);
  multiply(metric.spare, inner_inverse_, vector.loadings());
  const In dual = dual_;
  const In reduced = reduced_;
  const In inverse_curvature = inverse_curvature_;
  Out step = vector.values;
  for_each_strip(dual.rows(), [&](auto rows) {
    const auto change = (rows(reduced) * rows(inverse_curvature)).eval();
    rows(step, dual.cols()) = change;
    for (Index k = 0; k < dual.cols(); ++k) rows(step, k) = (0.5 * rows(step, k)) - (change * rows(dual, k));
  });
  project(point, vector.loadings(), vector.loadings());
}

void ExpectedHessian::follow(const Parameters& point, const VectorXd& fall, Metric& metric, Out loadings) {
  scale_rows(fall, dual_, metric.spare);
  loadings += metric.spare;
  project(point, metric.spare, loadings);
}

}  // namespace efakit
