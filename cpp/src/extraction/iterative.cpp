#include "extraction/iterative.hpp"

#include "correlation/effective_rows.hpp"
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
  if (inverse) task.bounds.offer(*inverse);
  VectorXd uniquenesses = task.given_start();
  if (!task.options.start_loadings.empty()) {
    const MatrixXd loadings = map(task.options.start_loadings).array().colwise() / task.units.array();
    return parameters(loadings, uniquenesses);
  }
  if (uniquenesses.size() == 0) {
    if (!inverse) {
      Parameters start = start_without_inverse(criterion, task.n_factors);
      if (criterion.correlations().dense() == nullptr) task.bounds.offer_for_wide(start.uniquenesses());
      return start;
    }
    const bool shrinks = !traits_of(task.options.method).has_textbook_form;
    const double share = static_cast<double>(task.n_factors) / static_cast<double>(task.sample.n_variables());
    uniquenesses = (shrinks ? 1 - (share / 2) : 1) / inverse->diagonal.array();
  }
  task.bounds.enforce(uniquenesses);
  return start_at(criterion, uniquenesses, task.n_factors);
}

}  // namespace

bool starts_from_inverse(const Task& task) {
  if (!task.options.start.empty() || is_short_of_rows(task.sample)) return false;
  // With many variables the inverse costs more than the fit.
  return traits_of(task.options.method).has_textbook_form || task.sample.n_variables() <= 1000;
}

Extraction minimize_criterion(const Task& task, const Criterion& criterion,
                              const std::optional<CorrelationInverse>& inverse) {
  const FitOptions& options = task.options;
  const bool has_textbook_form = traits_of(options.method).has_textbook_form;
  // The textbook iteration has no use for loadings, so a start that brings them is not one of its own.
  const bool follows_textbook = has_textbook_form && options.start_loadings.empty();
  const bool is_single =
      (has_textbook_form && !follows_textbook) || rules_of(options.convention).has_single_start;
  const SearchOptions search{.stopping = {options.tol, options.max_iter},
                             .n_starts = options.n_starts == automatic && is_single ? 1 : options.n_starts,
                             .seed = options.seed,
                             .follows_textbook = follows_textbook};
  const BestOptimum best =
      find_optimum(task.minimizer, criterion, task.bounds, first_start(task, criterion, inverse), search);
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
