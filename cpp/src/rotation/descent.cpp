#include "rotation/descent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace efakit::rotation {
namespace {

constexpr int most_iterations = 5000;
// How many secant pairs are kept. A descent of `slow_descent` steps is badly conditioned, as when the factors
// differ greatly in size, and keeps more.
constexpr Index memory = 8;
constexpr int slow_descent = 150;
constexpr Index long_memory = 64;
// Armijo's constant (Nocedal and Wright 2006, section 3.1).
constexpr double sufficient_decrease = 1e-4;
// Each at least halves the step, and 2^-25 of one is about the root of epsilon, which moves no value.
constexpr int most_backtracks = 25;
// In radians. A criterion repeats itself every quarter turn, so a quadratic model holds for less than pi / 4.
constexpr double longest_step = 0.5;
// The smallest curvature whose square is still far from underflow.
constexpr double tiny_curvature = 1e-140;
// Planes flatter than this share of the steepest are treated as that flat, which keeps the
// convergence test above the rounding error of the gradient.
constexpr double least_curvature = 1e-5;
// The correlation within a 2 x 2 block of the preconditioner. Under 1, it keeps the block positive definite.
constexpr double strongest_coupling = 0.8;
// The preconditioner costs half an evaluation, and stops changing once the steps are this short.
constexpr double settled_step = 0.01;

Eigen::Map<VectorXd> flat(MatrixXd& matrix) { return {matrix.data(), matrix.size()}; }

}  // namespace

Descent::Descent(Objective objective) : objective_(std::move(objective)) {
  for (MatrixXd* each :
       {&gradient_, &change_, &inverse_hessian_.own, &inverse_hessian_.mirrored, &step_, &trial_}) {
    each->resize(objective_.n_factors(), objective_.n_factors());
  }
}

void Descent::minimize(Solution& solution, double tolerance) {
  solution.converged = false;
  trial_ = solution.transformation;
  solution.value = objective_.move_to(trial_);
  if (!std::isfinite(solution.value)) return;
  solution.transformation = trial_;
  objective_.gradient(gradient_);
  precondition(solution);
  secants_.reset(step_.size(), memory);
  scale_ = 1;
  double distance = 0;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    solution.converged = is_stationary(tolerance);
    if (solution.converged) return;
    if (objective_.is_costly() || iteration % 64 == 63) checkpoint();
    if (iteration == slow_descent) secants_.reset(step_.size(), long_memory);
    if (!search_line(solution)) {
      if (secants_.empty()) return;
      forget(1);
      continue;
    }
    change_.swap(gradient_);
    objective_.gradient(gradient_);
    change_ = gradient_ - change_;
    distance += step_.cwiseAbs().maxCoeff();
    if (distance > settled_step) {
      precondition(solution);
      distance = 0;
    }
    learn_from_step();
  }
}

void Descent::precondition(Solution& solution) {
  objective_.curvature(inverse_hessian_);
  auto& [own, mirrored] = inverse_hessian_;
  solution.curvature = own.mean();
  own = own.cwiseMax(std::max(least_curvature * own.maxCoeff(), tiny_curvature));
  for (Index k = 0; k < own.cols(); ++k) {
    for (Index j = 0; j <= k; ++j) {
      const double upper = own(j, k);
      const double lower = own(k, j);
      const double most = strongest_coupling * std::sqrt(upper * lower);
      const double coupling = std::clamp(mirrored(j, k), -most, most);
      const double reciprocal = 1 / ((upper * lower) - (coupling * coupling));
      own(j, k) = lower * reciprocal;
      own(k, j) = upper * reciprocal;
      mirrored(j, k) = mirrored(k, j) = -coupling * reciprocal;
    }
  }
}

void Descent::apply_preconditioner(const MatrixXd& values, MatrixXd& out) const {
  out = values.transpose();
  out = inverse_hessian_.own.cwiseProduct(values) + inverse_hessian_.mirrored.cwiseProduct(out);
}

bool Descent::is_stationary(double tolerance) const {
  return gradient_.cwiseProduct(inverse_hessian_.own).cwiseAbs().maxCoeff<Eigen::PropagateNaN>() <= tolerance;
}

void Descent::propose_step() {
  step_ = -gradient_;
  secants_.apply(flat(step_), [&] {
    apply_preconditioner(step_, trial_);
    step_ = scale_ * trial_;
  });
}

void Descent::learn_from_step() {
  const double curvature = flat(step_).dot(flat(change_));
  if (curvature > 0) {
    secants_.add(flat(step_), flat(change_), curvature);
    apply_preconditioner(change_, trial_);
    scale_ = curvature / flat(change_).dot(flat(trial_));
  } else {
    // The criterion curves downward here, as beside a saddle: lengthen the steps to get away.
    forget(std::clamp(3 * scale_, 1.0, 1e6));
  }
}

void Descent::forget(double scale) {
  secants_.forget();
  scale_ = scale;
}

// Backtracks to Armijo's condition, less the rounding error of the value: the last steps gain less
// than that, and are guided by the gradient alone.
bool Descent::search_line(Solution& solution) {
  propose_step();
  const double length = step_.cwiseAbs().maxCoeff();
  if (length > longest_step) step_ *= longest_step / length;
  double slope = step_.cwiseProduct(gradient_).sum();
  const double rounding =
      64 * epsilon * solution.transformation.squaredNorm() * (std::abs(solution.value) + solution.curvature);
  for (int attempt = 0; attempt < most_backtracks && slope < 0; ++attempt) {
    trial_ = solution.transformation;
    multiply(solution.transformation, step_, trial_, Into::add);
    const double value = objective_.move_to(trial_);
    const double rise = value - solution.value;
    if (rise <= (sufficient_decrease * slope) + rounding) {
      solution.transformation.swap(trial_);
      solution.value = value;
      return true;
    }
    // The minimum of the parabola through both values and the slope, kept within the usual safeguards
    // (Dennis and Schnabel 1983, section 6.3).
    const double shrink = std::isfinite(rise) ? std::clamp(slope / (2 * (slope - rise)), 0.1, 0.5) : 0.1;
    step_ *= shrink;
    slope *= shrink;
  }
  return false;
}

}  // namespace efakit::rotation
