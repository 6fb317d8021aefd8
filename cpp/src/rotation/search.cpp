#include "rotation/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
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
// Loose values that differ by a hundred times their slack are of different optima.
constexpr double apart = 100 * loose_slack;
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

/// The optima that the starts have led to. Views the solver and the best solution, which it keeps up.
class Census {
 public:
  Census(Solver& solver, Solution& best) : solver_(solver), best_(best) {
    if (best.converged()) optima_.push_back(best.value);
  }

  [[nodiscard]] int size() const { return std::max(static_cast<int>(optima_.size() + waiting_.size()), 1); }

  /// Takes a scout as far as is needed to tell whether its optimum is new, and whether it is the best.
  void add(Solution& trial) {
    // A scout's value will do where its rounding blurs no more than its tolerance does.
    const bool is_sharp = trial.converged() && resolution(trial) <= loose_slack * trial.curvature;
    if (is_sharp && is_known(optima_, trial, loose_slack, 0)) return stop_waiting();
    solver_.minimize(trial, loose_tolerance);
    if (!trial.converged()) return;
    const auto is_near = [&](double value) {
      return std::abs(trial.value - value) <= apart * trial.curvature;
    };
    if (std::ranges::any_of(optima_, is_near) || std::ranges::any_of(waiting_, is_near, &Solution::value))
      stop_waiting();
    if (are_all_apart_ && optima_.size() > 1 && is_beaten(trial)) {
      waiting_.push_back(trial);
    } else if (!is_known(optima_, trial, loose_slack, 0)) {
      settle(trial);
    }
  }

 private:
  [[nodiscard]] bool is_beaten(const Solution& trial) const {
    return best_.converged() && trial.value > best_.value;
  }

  void stop_waiting() {
    are_all_apart_ = false;
    for (Solution& each : std::exchange(waiting_, {})) {
      if (!is_known(optima_, each, loose_slack, 0)) settle(each);
    }
  }

  void settle(Solution& trial) {
    double tolerance = solver_.interim_tolerance();
    if (is_beaten(trial) && tolerance < counting_tolerance) {
      solver_.minimize(trial, counting_tolerance);
      if (is_beaten(trial)) tolerance = counting_tolerance;
    }
    if (tolerance != counting_tolerance) solver_.minimize(trial, tolerance);
    if (!trial.converged() || is_same(optima_, trial, tolerance)) return;
    optima_.push_back(trial.value);
    if (!is_beaten(trial)) best_ = trial;
  }

  Solver& solver_;
  Solution& best_;
  std::vector<double> optima_;
  /// While each start ends far from all others, as with dozens of factors, the beaten ones stay loose.
  bool are_all_apart_ = true;
  std::vector<Solution> waiting_;
};

}  // namespace

int search(Solver& solver, Solution& best, const Effort& effort, Scouts& scouts) {
  Census census(solver, best);
  const auto wanted = [&] {
    return std::min<Index>(effort.least + (Index{census.size() - 1} * effort.per_optimum), effort.most);
  };
  Solution trial = best;
  for (Index start = 1; start < wanted(); ++start) {
    if (start % 16 == 0) checkpoint();
    scouts.take(start, wanted(), trial);
    census.add(trial);
  }
  return census.size();
}

}  // namespace efakit::rotation
