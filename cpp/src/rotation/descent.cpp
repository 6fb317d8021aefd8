#include "rotation/descent.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace efakit::rotation {
namespace {

constexpr int most_iterations = 5000;
constexpr Index memory = 8;
// A descent that takes this long is badly conditioned, as when the factors differ greatly in size.
constexpr int patience = 150;
constexpr Index long_memory = 64;
constexpr int most_backtracks = 25;
constexpr double longest_step = 0.5;
// Planes flatter than this share of the steepest are treated as that flat, which keeps the
// convergence test above the rounding error of the gradient.
constexpr double least_curvature = 1e-5;
// The preconditioner costs half an evaluation, and stops changing once the steps are this short.
constexpr double settled_step = 0.01;

Eigen::Map<VectorXd> flat(MatrixXd& matrix) { return {matrix.data(), matrix.size()}; }

}  // namespace

Descent::Descent(Objective objective) : objective_(std::move(objective)) {
  for (MatrixXd* each : {&gradient_, &change_, &inverse_diagonal_, &step_, &trial_}) {
    each->resize(objective_.n_factors(), objective_.n_factors());
  }
}

void Descent::minimize(Solution& solution, double tolerance) {
  solution.converged = false;
  trial_ = solution.turn;
  solution.value = objective_.move_to(trial_);
  if (!std::isfinite(solution.value)) return;
  solution.turn = trial_;
  objective_.gradient(gradient_);
  precondition(solution);
  secants_.reset(step_.size(), memory);
  scale_ = 1;
  double distance = 0;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    solution.converged = is_stationary(tolerance);
    if (solution.converged) return;
    if (objective_.is_costly() || iteration % 64 == 63) checkpoint();
    if (iteration == patience) secants_.reset(step_.size(), long_memory);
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
  MatrixXd& diagonal = inverse_diagonal_;
  objective_.curvature(diagonal);
  solution.curvature = diagonal.mean();
  const double floor = std::max(least_curvature * diagonal.maxCoeff(), std::numeric_limits<double>::min());
  inverse_diagonal_ = diagonal.cwiseMax(floor).cwiseInverse();
}

bool Descent::is_stationary(double tolerance) const {
  return gradient_.cwiseProduct(inverse_diagonal_).cwiseAbs().maxCoeff<Eigen::PropagateNaN>() <= tolerance;
}

void Descent::propose_step() {
  step_ = -gradient_;
  secants_.apply(flat(step_), [&] { step_.array() *= scale_ * inverse_diagonal_.array(); });
}

void Descent::learn_from_step() {
  const double curvature = flat(step_).dot(flat(change_));
  if (curvature > 0) {
    secants_.add(flat(step_), flat(change_), curvature);
    scale_ = curvature / flat(change_).cwiseAbs2().dot(flat(inverse_diagonal_));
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
      64 * epsilon * solution.turn.squaredNorm() * (std::abs(solution.value) + solution.curvature);
  for (int attempt = 0; attempt < most_backtracks && slope < 0; ++attempt) {
    trial_ = solution.turn;
    multiply(solution.turn, step_, trial_, Into::add);
    const double value = objective_.move_to(trial_);
    const double rise = value - solution.value;
    if (rise <= (1e-4 * slope) + rounding) {
      solution.turn.swap(trial_);
      solution.value = value;
      return true;
    }
    // The minimum of the parabola through both values and the slope.
    const double shrink = std::isfinite(rise) ? std::clamp(slope / (2 * (slope - rise)), 0.1, 0.5) : 0.1;
    step_ *= shrink;
    slope *= shrink;
  }
  return false;
}

}  // namespace efakit::rotation
