#include "extraction/survey.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "runtime/parallel.hpp"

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

// In haste they watch for fewer. Those of the likelihood stop from further off, which under GLS would double
// the misses.
constexpr std::size_t n_watched_in_haste = 2;
constexpr double hasty_slack = 2;
// A scout gives up if this many times its promise would not take it under the best. On real tables the search
// then misses no more than with whole descents. The second holds once the search has enough hits.
constexpr double hasty_reach = 100;
constexpr double closing_reach = 3;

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
  if (is_known(0)) return;
  // The scout's own value may be in single precision.
  if (found.rounding > least_gain * unit()) found.value = criterion.value(found.point);
  if (!best_.converged || found.value < best_.value + (has_tied_ ? -same_value : promising * unit())) {
    converge(std::move(found.point), found.n_iterations);
  } else if (found.converged && found.value > best_.value + (promising * unit()) &&
             !is_known(alike * unit())) {
    remember(found);
  }
}

/// No scout gives up until a second optimum is known, since the caller is told whether there are several.
Orders Survey::orders(Formula formula, const Schedule& schedule, const Stopping& stopping) const {
  const bool is_hasty = schedule.is_hasty();
  Orders result{
      .known = std::span(known_).first(std::min(known_.size(), is_hasty ? n_watched_in_haste : n_watched)),
      .slack = is_hasty && formula == Formula::likelihood ? hasty_slack : 1,
      .least_gain = least_gain * unit(),
      .max_iterations = std::min(scout_steps, stopping.max_iterations)};
  if (is_hasty && best_.converged && known_.size() > 1) {
    result.to_beat = best_.value;
    result.reach = schedule.has_enough_hits() ? closing_reach : hasty_reach;
  }
  return result;
}

void Survey::explore(const Criterion& criterion, Bounds& bounds, const SearchOptions& options,
                     const VectorXd& unexplained, MatrixXd next_factors) {
  const Index n_factors = best_.point.n_factors();
  const Formula formula = criterion.terms().formula;
  Schedule schedule(formula, unexplained.size(), n_factors, options.n_starts);
  schedule.record_best(-infinity, false, known_.size() > 1);
  const auto scouts = Scouts::of(criterion, bounds, n_factors);
  Restarts restarts(criterion, unexplained, options.seed);
  restarts.surround(best_.point, std::move(next_factors));
  std::vector<std::optional<Restart>> slots(static_cast<std::size_t>(scouts->n_slots()));
  std::vector<ScoutEnd> ends;
  ends.reserve(slots.size());
  // The steps of a small problem are too short to poll for cancellation at each.
  const std::uint64_t polling = unexplained.size() > 64 ? 1 : 256;
  for (std::uint64_t n_trials = 0;;) {
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      if (slots[slot]) continue;
      slots[slot] = schedule.next();
      if (!slots[slot]) break;
      scouts->send(static_cast<int>(slot), restarts.next(*slots[slot]));
    }
    if (schedule.n_under_way() == 0) return;
    const Orders current = orders(formula, schedule, options.stopping);
    for (ends.clear(); ends.empty(); scouts->advance(current, ends)) {
      if (++n_trials % polling == 0) checkpoint();
    }

    for (const ScoutEnd& end : ends) {
      std::optional<Restart>& kind = slots[static_cast<std::size_t>(end.slot)];
      // The bound on a value's rounding error is some sixteen times the error itself.
      if (kind) schedule.record_end(*kind, end.value - (end.rounding / 16));
      kind.reset();
    }
    std::erase_if(ends, [](const ScoutEnd& end) { return end.point.values.size() == 0; });
    std::ranges::sort(ends, {}, [](const ScoutEnd& end) { return std::pair(end.value, end.slot); });
    const double before = best_.value;
    for (Optimum& each : ends) follow_up(criterion, each);
    if (best_.value < before) restarts.surround(best_.point, {});
    schedule.record_best(best_.value + (alike * unit()), best_.value < before, known_.size() > 1);
  }
}

BestOptimum Survey::result() && { return {std::move(best_), std::max(static_cast<int>(known_.size()), 1)}; }

}  // namespace efakit
