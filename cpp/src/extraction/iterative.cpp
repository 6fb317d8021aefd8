#include "extraction/iterative.hpp"

#include <utility>

#include "correlation/effective_rows.hpp"
#include "efakit/conventions.hpp"
#include "extraction/large/optimum.hpp"
#include "extraction/search.hpp"
#include "extraction/start.hpp"
#include "extraction/traits.hpp"

namespace efakit {
namespace {

/// Principal axis starts from the squared multiple correlations themselves.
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
    const double share = shrinks ? classical_share(task.sample.n_variables(), task.n_factors) : 1;
    uniquenesses = share / inverse->diagonal.array();
  }
  task.bounds.enforce(uniquenesses);
  return start_at(criterion, uniquenesses, task.n_factors);
}

SearchOptions search_of(const FitOptions& options) {
  return {.stopping = {options.tol, options.max_iter},
          .n_starts = n_starts_of(options),
          .seed = options.seed,
          .follows_textbook = follows_textbook(options)};
}

Extraction extraction_of(const Criterion& criterion, const BestOptimum& best) {
  return {.loadings = to_matrix(best.point.loadings()),
          .uniquenesses = to_vector(best.point.uniquenesses()),
          .objective = criterion.reported(best.value),
          .converged = best.converged,
          .n_iterations = best.n_iterations,
          .gradient_norm = best.gradient_norm,
          .heywood = {},
          .n_optima = best.n_optima};
}

}  // namespace

bool follows_textbook(const FitOptions& options) {
  return traits_of(options.method).has_textbook_form && options.start_loadings.empty();
}

int n_starts_of(const FitOptions& options) {
  const bool is_single = (traits_of(options.method).has_textbook_form && !follows_textbook(options)) ||
                         rules_of(options.convention).has_single_start;
  return options.n_starts == automatic && is_single ? 1 : options.n_starts;
}

bool starts_from_inverse(const Task& task) {
  if (!task.options.start.empty() || is_short_of_rows(task.sample)) return false;
  // With many variables the inverse costs more than the fit.
  return traits_of(task.options.method).has_textbook_form || task.sample.n_variables() <= 1000;
}

Extraction minimize_criterion(const Task& task, const Criterion& criterion,
                              const std::optional<CorrelationInverse>& inverse) {
  return extraction_of(
      criterion, find_optimum(task.minimizer, criterion, task.bounds, first_start(task, criterion, inverse),
                              search_of(task.options)));
}

std::optional<Extraction> minimize_over_scores(const Task& task, const Criterion& criterion,
                                               large::Root root) {
  std::optional<Parameters> start;
  if (!task.options.start.empty()) start = first_start(task, criterion, {});
  const std::optional<BestOptimum> best =
      large::find_optimum(task.minimizer, criterion, task.bounds, std::move(root), task.n_factors, start,
                          search_of(task.options));
  if (!best) return {};
  return extraction_of(criterion, *best);
}

}  // namespace efakit
