#include "extraction/minimizer.hpp"

#include <cmath>

#include "extraction/descent/descent.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {

template class Descent<double>;

namespace {

// After convergence, so many trials may fail to halve the gradient.
constexpr int most_idle_trials = 16;

}  // namespace

Minimizer::Minimizer() = default;
Minimizer::~Minimizer() = default;

Optimum Minimizer::minimize(const Criterion& criterion, Bounds& bounds, Parameters start,
                            const Stopping& stopping) {
  bounds.enforce(start.uniquenesses());
  const Index size = start.values.size();
  const int n_secants = descent_limits::secant_count(size);
  require_memory(static_cast<double>(size * (8 + (2 * n_secants))), "the solver");
  if (!descent_) descent_ = std::make_unique<Descent<double>>();
  Descent<double>& descent = *descent_;
  descent.prepare(start.n_variables(), start.n_factors(), n_secants);
  descent.trial().copy(block_of(start.values));
  descent.begin(true);
  const bool is_wide = size > descent_limits::wide_size;
  // The steps of a small problem are too short to poll for cancellation at each.
  const bool is_long = start.n_variables() > 64;
  if (is_wide) start = {};

  const auto here = [&](bool converged) {
    return Optimum{.point = {map(descent.point())},
                   .value = descent.here().value,
                   .rounding = descent.here().rounding,
                   .gradient_norm = descent.gradient_norm(),
                   .n_iterations = static_cast<int>(descent.n_iterations()),
                   .converged = converged};
  };
  Objective<double>& objective = criterion.objective();
  Optimum result;
  for (int n_trials = 1, n_idle = 0;; ++n_trials) {
    if (is_long || n_trials % 256 == 0) checkpoint();
    if (descent.judge(objective)) break;
    const double refinement = bounds.refinement(map(uniquenesses_of(descent.point())));
    const double tolerance = stopping.tolerance * refinement;
    if (descent.converges(objective, block_of(bounds.values()), tolerance) &&
        (!result.converged || descent.gradient_norm() < result.gradient_norm / 2)) {
      result = here(true);
      n_idle = 0;
      // A factor as weak as a tiny uniqueness has a gradient that is smaller by the root of it. And the bound
      // on the gradient's rounding error is often far too high. So the descent goes on while it gains.
      if (result.gradient_norm <= tolerance * std::sqrt(refinement)) break;
    }
    if (descent.n_iterations() >= stopping.max_iterations) break;
    if (result.converged && ++n_idle > most_idle_trials) break;
    descent.propose(objective, block_of(bounds.values()),
                    [&](Block<double> psi) { bounds.enforce(map(psi)); });
  }
  if (!result.converged) result = here(false);
  // A wide problem's buffers rival its data, so they make room for the steps that follow.
  if (is_wide) descent_.reset();
  return result;
}

}  // namespace efakit
