// Alpha factoring (Kaiser and Caffrey 1965): the top eigenpairs of H^-1/2 (R - Psi) H^-1/2, with H = I - Psi,
// which gives every variable's common part unit variance.
//
// That matrix is I + H^-1/2 (R - I) H^-1/2, so with x = -ln h an eigenvalue has the slope (lambda - 1) v_i^2
// by x_i. The solutions, sum_k lambda_k v_ik^2 = 1, are therefore the stationary points of
//   F(x) = sum_(k <= m) (lambda_k + ln|lambda_k - 1|) - sum_i x_i.
// F has a crease where eigenvalues m and m + 1 meet, and a minimum on the crease is no solution.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "extraction/descent/limits.hpp"
#include "extraction/descent/secants.hpp"
#include "extraction/refactoring.hpp"
#include "linalg/top_eigenpairs.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// A variable that shares nothing with the others would get an infinite weight.
constexpr double least_communality = 0.005;
// Heuristics, which do not move a solution. Only a crease cuts a step to 2^-20 of its length.
constexpr int most_halvings = 20;
constexpr int most_evaluations = 500;
constexpr int memory = 20;

VectorXd by_communality(const Task& /*task*/, const VectorXd& uniquenesses) {
  return (1 - uniquenesses.array()).max(least_communality).sqrt().inverse();
}

/// Projected L-BFGS on F. Unlike the iteration, it cannot cycle.
class AlphaDescent {
 public:
  AlphaDescent(const Task& task, int budget)
      : task_(task), correlations_(task.sample), budget_(std::min(budget, most_evaluations)) {}

  std::optional<Extraction> solve() {
    const VectorXd start = first_uniquenesses(task_);
    shortfall_.setZero(start.size());
    arena_.lay_out([&] { secants_.take(arena_, start.size(), memory); });
    Point here = evaluate(-(1 - start.array()).max(least_communality).log());
    while (!here.result.converged && n_evaluations_ < budget_) {
      if (here.projected_gradient().cwiseAbs().maxCoeff() * least_communality < here.shortfall_error / 10) {
        shortfall_ = here.shortfall;
        here = evaluate(here.x);
      } else if (!step_from(here)) {
        if (!secants_.remembers()) break;
        secants_.forget(true);
      }
    }
    if (!here.result.converged) return std::nullopt;
    here.result.n_iterations = n_evaluations_;
    return std::move(here.result);
  }

 private:
  struct Point {
    VectorXd x;
    VectorXd gradient;
    /// 0 for a variable that a bound holds, and otherwise 1.
    VectorXd is_free;
    /// What shortfall_ should be here, and how far it is from that.
    VectorXd shortfall;
    double shortfall_error = 0;
    double value = 0;
    Extraction result;

    [[nodiscard]] VectorXd projected_gradient() const { return gradient.cwiseProduct(is_free); }
  };

  Point evaluate(const VectorXd& wanted) {
    checkpoint();
    ++n_evaluations_;
    VectorXd uniquenesses = (1 - (-wanted.array()).exp()).min(1 - least_communality);
    task_.bounds.enforce(uniquenesses);
    const ArrayXd is_highest = (uniquenesses.array() >= 1 - least_communality - epsilon).cast<double>();
    const ArrayXd is_lowest =
        (uniquenesses.array() <= task_.bounds.values().array() + epsilon).cast<double>();
    const VectorXd scale = by_communality(task_, uniquenesses);
    Point point{.x = 2 * scale.array().log()};
    uniquenesses += shortfall_;
    TopEigenpairs pairs =
        top_eigenpairs(Reduced(correlations_, scale, uniquenesses), task_.n_factors, block_);
    const ArrayXd values = pairs.values.cwiseMax(0);
    point.value = (values + (values - 1).abs().max(epsilon).log()).sum() - point.x.sum();
    point.gradient = (pairs.vectors.cwiseAbs2() * values.matrix()).array() - 1;
    const ArrayXd pushes_up = (point.gradient.array() < 0).cast<double>();
    point.is_free = 1 - (is_highest * pushes_up) - (is_lowest * (1 - pushes_up));
    point.shortfall = -least_communality * is_highest * pushes_up * point.gradient.array();
    point.shortfall_error = (point.shortfall - shortfall_).cwiseAbs().maxCoeff();

    Extraction& result = point.result = with_remaining_variance(pairs, scale, scale.cwiseAbs2().minCoeff());
    task_.bounds.enforce(map(result.uniquenesses));
    result.gradient_norm = (map(result.uniquenesses) - uniquenesses).cwiseAbs().maxCoeff();
    const double tolerance = task_.bounds.refinement(uniquenesses) * task_.options.tol;
    result.converged = (pairs.is_full || pairs.converged) && result.gradient_norm < tolerance;
    block_.start = std::move(pairs.vectors);
    return point;
  }

  bool step_from(Point& here) {
    VectorXd step = -here.projected_gradient();
    secants_.apply(block_of(step), [&] { step *= scale_; });
    step = step.cwiseProduct(here.is_free) / std::max(step.cwiseAbs().maxCoeff(), 1.0);
    // The last steps gain less than the rounding error of sums over the variables.
    const double rounding = 64 * epsilon * (std::abs(here.value) + here.x.sum());
    for (int count = 0; count < most_halvings && n_evaluations_ < budget_; ++count, step /= 2) {
      Point there = evaluate(here.x + step);
      const VectorXd moved = there.x - here.x;
      const double slope = moved.dot(here.gradient);
      if (!(slope < 0 &&
            there.value - here.value <= (descent_limits::sufficient_decrease * slope) + rounding))
        continue;
      const VectorXd change = (there.gradient - here.gradient).cwiseProduct(here.is_free);
      if (const double curvature = moved.dot(change); curvature > 0) {
        secants_.add(block_of(moved), block_of(change), curvature);
        scale_ = curvature / change.squaredNorm();
      }
      here = std::move(there);
      return true;
    }
    return false;
  }

  const Task& task_;
  Correlations correlations_;
  int budget_;
  int n_evaluations_ = 0;
  /// How far each communality is under least_communality, where its weight stops. F takes this as fixed, so
  /// it is renewed between steps.
  VectorXd shortfall_;
  Arena<double> arena_;
  SecantRing<double, memory> secants_;
  double scale_ = 1;
  BlockOptions block_;
};

}  // namespace

Extraction extract_alpha(const Task& task) {
  Extraction iterated = refactor(task, by_communality);
  const int steps_left = task.options.max_iter - iterated.n_iterations;
  if (iterated.converged || is_textbook(task.options) || steps_left <= 0) return iterated;
  std::optional<Extraction> descended = AlphaDescent(task, steps_left).solve();
  if (!descended) return iterated;
  descended->n_iterations += iterated.n_iterations;
  return std::move(*descended);
}

}  // namespace efakit
