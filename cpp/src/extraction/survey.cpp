#include "extraction/survey.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

#include "efakit/fit.hpp"

namespace efakit {
namespace {

// These three are shares of unit(). A scout stops when a step promises less than the first. Two ends within
// the second of each other are taken for one optimum. One that is within the third of the best is converged,
// since a flat valley may still lead under it.
constexpr double least_gain = 1e-6;
constexpr double alike = 1e-5;
constexpr double promising = 2e-4;
// Few scouts need more steps, and one that is promising by then is converged anyway.
constexpr int scout_steps = 100;
// A converged optimum replaces an unconverged point even if it is higher by the error of a loose descent.
constexpr double loose_error = 1e-7;

// Distinct optima differ in some uniqueness by more than this share of it, or by more than this radius,
// typically by one's being on its bound. Scouts watch for so many of the best.
constexpr double basin_share = 0.2;
constexpr double basin_radius = 0.02;
constexpr std::size_t n_watched = 8;

/// The starts of each round, and when the rounds end.
struct Plan {
  std::span<const Restart> first;
  std::span<const Restart> later;
  /// So many rounds in a row may fail to improve on the best, and one more for each `optima_per_round`.
  int patience;
  int max_rounds;
};

constexpr auto pinned = Restart::pinned;
constexpr auto heywood = Restart::heywood;
constexpr auto repinned = Restart::repinned;
constexpr auto aimed = Restart::aimed;
constexpr auto exchanged = Restart::exchanged;
// Sixteen fill the widest register. The rounds are the same for every register.
constexpr std::array first_in_lanes{pinned, heywood, pinned, pinned, pinned, heywood, pinned, aimed,
                                    pinned, heywood, pinned, pinned, pinned, heywood, pinned, pinned};
constexpr std::array later_in_lanes{pinned, heywood, pinned, repinned, pinned, heywood, pinned, aimed,
                                    pinned, heywood, pinned, repinned, pinned, heywood, pinned, repinned};
constexpr std::array one_by_one{exchanged, aimed, exchanged, aimed};
constexpr int optima_per_round = 5;

/// A start costs O(p^2 m), and one variable matters less the more there are.
Plan plan_for(Index n_variables, Index n_factors) {
  if (Scouts::fit_lanes(n_variables, n_factors)) return {first_in_lanes, later_in_lanes, 3, 16};
  if (n_variables <= 1000) return {one_by_one, one_by_one, 2, 6};
  return {std::span(one_by_one).first(1), std::span(one_by_one).first(2), 2, 4};
}

/// How many independent starts must reach the best optimum, to end the search early. A better one whose basin
/// is a quarter as large escapes 20 of them with a chance of 0.8^20, or 1%. With more variables the basins
/// are smaller. If every start so far agrees, one round is enough.
Index enough_hits(Index n_variables, bool all_agree) {
  return std::max<Index>(all_agree ? 0 : 20, n_variables / 3);
}

}  // namespace

Survey::Survey(Optimum first, Converge converge) : converge_(std::move(converge)), best_(std::move(first)) {
  if (best_.converged) remember(best_);
}

/// 1, unless the fit is so close that all values are small.
double Survey::unit() const { return std::clamp(10 * std::abs(best_.value), 1e-4, 1.0); }

void Survey::remember(const Optimum& optimum) {
  const auto psi = optimum.point.uniquenesses().array();
  known_.insert(std::ranges::upper_bound(known_, optimum.value, {}, &KnownOptimum::value),
                {psi, optimum.value, (basin_share * psi).min(basin_radius)});
}

void Survey::converge(Parameters point, int n_iterations) {
  Optimum found = converge_(std::move(point), n_iterations);
  const auto ties = [&](const KnownOptimum& known) {
    return std::abs(known.value - found.value) < same_value + found.rounding;
  };
  if (!found.converged || std::ranges::any_of(known_, ties)) {
    has_tied_ = true;
    return;
  }
  remember(found);
  if (found.value < best_.value + (best_.converged ? 0 : loose_error)) {
    best_ = std::move(found);
    has_tied_ = false;
  }
}

void Survey::follow_up(const Criterion& criterion, Optimum& found) {
  const auto is_known = [&](double tolerance) {
    return std::ranges::any_of(known_, [&](const KnownOptimum& known) {
      const bool is_near =
          found.value + found.rounding > known.value - same_value &&
          ((found.point.uniquenesses() - known.uniquenesses).cwiseAbs() - known.radius).maxCoeff() <= 0;
      return is_near || std::abs(found.value - known.value) < tolerance;
    });
  };
  if (found.point.values.size() == 0 || !std::isfinite(found.value) || is_known(0)) return;
  // The scout's own value may be in single precision.
  if (found.rounding > least_gain * unit()) found.value = criterion.value(found.point);
  if (!best_.converged || found.value < best_.value + (has_tied_ ? -same_value : promising * unit())) {
    converge(std::move(found.point), found.n_iterations);
  } else if (found.converged && found.value > best_.value + (promising * unit()) &&
             !is_known(alike * unit())) {
    remember(found);
  }
}

void Survey::explore(const Criterion& criterion, Bounds& bounds, const SearchOptions& options,
                     const VectorXd& unexplained, MatrixXd next_factors) {
  const bool is_automatic = options.n_starts == automatic;
  const Plan plan = plan_for(unexplained.size(), best_.point.n_factors());
  const auto scouts = Scouts::of(criterion, bounds, best_.point.n_factors());
  Restarts restarts(criterion, unexplained, options.seed);
  restarts.surround(best_.point, std::move(next_factors));
  std::vector<double> independent_ends;
  int n_left = options.n_starts - 1;
  for (int round = 1, n_idle = 0; is_automatic || n_left > 0; ++round) {
    std::span<const Restart> kinds = round == 1 ? plan.first : plan.later;
    if (!is_automatic) {
      if (round > plan.max_rounds) kinds = later_in_lanes;
      kinds = kinds.first(std::min(kinds.size(), static_cast<std::size_t>(n_left)));
      n_left -= static_cast<int>(kinds.size());
    }
    std::vector<Optimum> ends =
        scouts->descend({.n_starts = static_cast<int>(kinds.size()),
                         .start = [&](int k) { return restarts.next(kinds[static_cast<std::size_t>(k)]); },
                         .known = std::span(known_).first(std::min(known_.size(), n_watched)),
                         .least_gain = least_gain * unit(),
                         .max_iterations = std::min(scout_steps, options.stopping.max_iterations)});
    for (std::size_t k = 0; k < kinds.size(); ++k) {
      if (!std::isfinite(ends[k].value)) ends[k].value = infinity;
      // The bound on a value's rounding error is some sixteen times the error itself.
      if (is_independent(kinds[k])) independent_ends.push_back(ends[k].value - (ends[k].rounding / 16));
    }
    const double before = best_.value;
    std::ranges::stable_sort(ends, {}, &Optimum::value);
    for (Optimum& each : ends) follow_up(criterion, each);
    ++n_idle;
    if (best_.value < before) {
      n_idle = 0;
      restarts.surround(best_.point, {});
    }
    if (!is_automatic) continue;

    const Index n_hits = std::ranges::count_if(
        independent_ends, [&](double value) { return value < best_.value + (alike * unit()); });
    const bool all_agree = known_.size() <= 1 && n_hits == std::ssize(independent_ends);
    if (independent_ends.empty() ? all_agree : n_hits >= enough_hits(unexplained.size(), all_agree)) return;
    if (round == plan.max_rounds || n_idle >= plan.patience + (std::ssize(known_) / optima_per_round)) return;
  }
}

BestOptimum Survey::result() && { return {std::move(best_), std::max(static_cast<int>(known_.size()), 1)}; }

}  // namespace efakit
