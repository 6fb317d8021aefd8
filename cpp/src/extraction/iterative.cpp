#include "extraction/iterative.hpp"

#include "efakit/conventions.hpp"
#include "extraction/search.hpp"
#include "extraction/start.hpp"
#include "extraction/traits.hpp"

namespace efakit {
namespace {

/// Joreskog's (1967) start is psi_i = (1 - m / 2p) / (R^-1)_ii. Principal axis starts from the
/// squared multiple correlations themselves.
Parameters first_start(const Task& task, const Criterion& criterion,
                       const std::optional<CorrelationInverse>& inverse) {
  VectorXd uniquenesses = task.given_start();
  if (!task.options.start_loadings.empty()) {
    const MatrixXd loadings = map(task.options.start_loadings).array().colwise() / task.units.array();
    return parameters(loadings, uniquenesses);
  }
  if (uniquenesses.size() == 0) {
    if (!inverse) return start_without_inverse(criterion, task.n_factors);
    const bool shrinks = !traits_of(task.options.method).has_textbook_form;
    const double share = static_cast<double>(task.n_factors) / static_cast<double>(task.sample.n_variables());
    uniquenesses = (shrinks ? 1 - (share / 2) : 1) / inverse->diagonal.array();
  }
  uniquenesses = uniquenesses.cwiseMax(uniqueness_bound);
  return start_at(criterion, uniquenesses, task.n_factors);
}

}  // namespace

bool starts_from_inverse(const Task& task) {
  if (!task.options.start.empty() || task.sample.is_wide()) return false;
  // With many variables the inverse costs more than the fit.
  return traits_of(task.options.method).has_textbook_form || task.sample.n_variables() <= 1000;
}

Extraction minimize_criterion(const Task& task, const Criterion& criterion,
                              const std::optional<CorrelationInverse>& inverse) {
  const FitOptions& options = task.options;
  const bool is_classical =
      traits_of(options.method).has_textbook_form || rules_of(options.convention).has_single_start;
  const int n_starts = options.n_starts == automatic && is_classical ? 1 : options.n_starts;
  const BestOptimum best = find_optimum(task.minimizer, criterion, first_start(task, criterion, inverse),
                                        {{options.tol, options.max_iter}, n_starts, options.seed});
  return {.loadings = to_matrix(best.point.loadings()),
          .uniquenesses = to_vector(best.point.uniquenesses()),
          .objective = criterion.reported(best.value),
          .converged = best.converged,
          .n_iterations = best.n_iterations,
          .gradient_norm = best.gradient_norm,
          .heywood = {},
          .n_optima = best.n_optima};
}

}  // namespace efakit
