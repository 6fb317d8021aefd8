#include "rotation/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "runtime/parallel.hpp"

namespace efakit::rotation {
namespace {

// An optimum that is not the best is only counted, and needs to converge no further than this.
constexpr double counting_tolerance = 1e-6;
// As shares of the curvature: how far above its optimum a loose solution may be, and the difference
// under which two converged values are one.
constexpr double loose_slack = 1e-5;
constexpr double tight_slack = 1e-10;
// A value in single precision is good to about this many roundings.
constexpr double rough_error = 8 * static_cast<double>(std::numeric_limits<float>::epsilon());

/// The second term is the rounding error of a sum over the loadings.
double resolution(const Solution& solution) {
  return (tight_slack * solution.curvature) +
         ((solution.is_rough ? rough_error : 1e-13) * std::abs(solution.value));
}

/// Whether an optimum is from `below` to `above` the solution's value, as shares of its curvature.
bool is_known(const std::vector<double>& optima, const Solution& solution, double below, double above) {
  return std::ranges::any_of(optima, [&](double optimum) {
    const double excess = solution.value - optimum;
    return excess >= -resolution(solution) - (above * solution.curvature) &&
           excess <= resolution(solution) + (below * solution.curvature);
  });
}

/// A value that has converged to a tolerance is within about its square of the optimum, times the curvature.
/// The factor leaves room for a poorly conditioned one.
bool is_same(const std::vector<double>& optima, const Solution& solution, double tolerance) {
  const double slack = 1e4 * tolerance * tolerance;
  return is_known(optima, solution, slack, slack);
}

}  // namespace

int search(Solver& solver, Solution& best, const Effort& effort, Scouts& scouts) {
  std::vector<double> optima;
  if (best.converged()) optima.push_back(best.value);
  const auto wanted = [&] {
    const Index others = std::max<Index>(std::ssize(optima) - 1, 0);
    return std::min<Index>(effort.least + (others * effort.per_optimum), effort.most);
  };
  Solution trial = best;
  for (Index start = 1; start < wanted(); ++start) {
    if (start % 16 == 0) checkpoint();
    scouts.take(start, wanted(), trial);
    // A scout's value will do where its rounding blurs no more than its tolerance does.
    const bool is_sharp = trial.converged() && resolution(trial) <= loose_slack * trial.curvature;
    if (is_sharp && is_known(optima, trial, loose_slack, 0)) continue;
    solver.minimize(trial, loose_tolerance);
    if (!trial.converged() || is_known(optima, trial, loose_slack, 0)) continue;
    const auto is_beaten = [&] { return best.converged() && trial.value > best.value; };
    double tolerance = solver.interim_tolerance();
    if (is_beaten() && tolerance < counting_tolerance) {
      solver.minimize(trial, counting_tolerance);
      if (is_beaten()) tolerance = counting_tolerance;
    }
    if (tolerance != counting_tolerance) solver.minimize(trial, tolerance);
    if (!trial.converged() || is_same(optima, trial, tolerance)) continue;
    optima.push_back(trial.value);
    if (!is_beaten()) best = trial;
  }
  return std::max(static_cast<int>(optima.size()), 1);
}

}  // namespace efakit::rotation
