#include "extraction/minimizer.hpp"

#include <utility>

#include "extraction/descent/descent.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {

template class Descent<double>;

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

  Objective<double>& objective = criterion.objective();
  bool converged = false;
  for (int n_trials = 1;; ++n_trials) {
    if (is_long || n_trials % 256 == 0) checkpoint();
    if (descent.judge(objective)) break;
    const double tolerance = stopping.tolerance * bounds.refinement(map(uniquenesses_of(descent.point())));
    converged = descent.converges(objective, block_of(bounds.values()), tolerance);
    if (converged || descent.n_iterations() >= stopping.max_iterations) break;
    descent.propose(objective, block_of(bounds.values()),
                    [&](Block<double> psi) { bounds.enforce(map(psi)); });
  }
  start.values = map(descent.point());
  Optimum result{.point = std::move(start),
                 .value = descent.here().value,
                 .rounding = descent.here().rounding,
                 .gradient_norm = descent.gradient_norm(),
                 .n_iterations = static_cast<int>(descent.n_iterations()),
                 .converged = converged};
  // A wide problem's buffers rival its data, so they make room for the steps that follow.
  if (is_wide) descent_.reset();
  return result;
}

}  // namespace efakit
