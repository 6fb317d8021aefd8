#include "rotation/search.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "runtime/parallel.hpp"
#include "runtime/random.hpp"

namespace efakit::rotation {
namespace {

// An optimum that is not the best is only counted. Converged this far, its value is within about
// the square of this times the curvature, and the slack leaves room for a poorly conditioned one.
constexpr double counting_tolerance = 1e-6;
constexpr double counting_slack = 1e-8;
// As shares of the curvature: how far above its optimum a loose solution may be, and the difference
// under which two converged values are one.
constexpr double loose_slack = 1e-5;
constexpr double tight_slack = 1e-10;

/// Turns each pair of columns by a random angle, whose half has a tangent within +-reach.
void rotate_randomly(MatrixXd& transformation, Random& random, double reach) {
  for (Index j = 0; j < transformation.cols(); ++j) {
    for (Index k = j + 1; k < transformation.cols(); ++k) {
      const double tangent = reach * ((2 * random.uniform()) - 1);
      const double scale = 2 / (1 + (tangent * tangent));
      const double cosine = scale - 1;
      const double sine = scale * tangent;
      for (Index i = 0; i < transformation.rows(); ++i) {
        const double x = transformation(i, j);
        transformation(i, j) = (cosine * x) + (sine * transformation(i, k));
        transformation(i, k) = (cosine * transformation(i, k)) - (sine * x);
      }
    }
  }
}

// Half-angles with tangents up to this give angles of 0.004 radians at most: far above the rounding that
// would hold a solver on a saddle, and far too small to change its basin.
constexpr double perturbation = 2e-3;

/// The second term is the rounding error of a sum over the loadings.
double resolution(const Solution& solution) {
  return (tight_slack * solution.curvature) + (1e-13 * std::abs(solution.value));
}

bool is_known(const std::vector<double>& optima, const Solution& solution, double slack) {
  return std::ranges::any_of(optima, [&](double optimum) {
    const double excess = solution.value - optimum;
    return excess >= -resolution(solution) && excess <= resolution(solution) + (slack * solution.curvature);
  });
}

}  // namespace

void perturb(MatrixXd& transformation) {
  Random random(0);
  rotate_randomly(transformation, random, perturbation);
}

void Starts::take(Index start, Index /*end*/, MatrixXd& transformation) {
  Random random(seed_, static_cast<std::uint64_t>(start));
  transformation.setIdentity();
  rotate_randomly(transformation, random, 1);
  // A target tells a factor from its reflection.
  for (Index j = 0; j < transformation.cols(); ++j)
    transformation.col(j) *= random.uniform() < 0.5 ? -1.0 : 1.0;
}

int search(Solver& solver, Solution& best, const Effort& effort, Starts& starts) {
  if (effort.most <= 1) return 1;
  std::vector<double> optima;
  if (best.converged) optima.push_back(best.value);
  const auto wanted = [&] {
    const Index others = std::max<Index>(std::ssize(optima) - 1, 0);
    return std::min<Index>(effort.least + (others * effort.per_optimum), effort.most);
  };
  Solution trial = best;
  for (Index start = 1; start < wanted(); ++start) {
    if (start % 16 == 0) checkpoint();
    starts.take(start, wanted(), trial.transformation);
    solver.minimize(trial, loose_tolerance);
    if (!trial.converged || is_known(optima, trial, loose_slack)) continue;
    const auto is_beaten = [&] { return best.converged && trial.value > best.value; };
    if (is_beaten()) solver.minimize(trial, counting_tolerance);
    if (is_beaten()) {
      const auto is_same = [&](double optimum) {
        return std::abs(trial.value - optimum) <= resolution(trial) + (counting_slack * trial.curvature);
      };
      if (trial.converged && std::ranges::none_of(optima, is_same)) optima.push_back(trial.value);
      continue;
    }
    solver.minimize(trial, tight_tolerance);
    if (!trial.converged || is_known(optima, trial, 0)) continue;
    optima.push_back(trial.value);
    if (!best.converged || trial.value < best.value) best = trial;
  }
  return std::max(static_cast<int>(optima.size()), 1);
}

}  // namespace efakit::rotation
