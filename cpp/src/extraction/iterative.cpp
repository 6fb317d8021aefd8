// The methods that run on the minimiser.
#include <algorithm>
#include <cmath>

#include "extraction/methods.hpp"
#include "extraction/search.hpp"
#include "extraction/start.hpp"
#include "runtime/checks.hpp"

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
    const bool shrinks = task.options.method != Method::paf;
    const double share = static_cast<double>(task.n_factors) / static_cast<double>(task.sample.n_variables());
    uniquenesses = (shrinks ? 1 - (share / 2) : 1) / inverse->diagonal.array();
  }
  uniquenesses = uniquenesses.cwiseMax(uniqueness_bound);
  return start_at(criterion, uniquenesses, task.n_factors);
}

/// ML and ULS use the inverse only for their start, and with many variables it costs more than the fit.
std::optional<CorrelationInverse> inverse_for(const Task& task) {
  const Method method = task.options.method;
  // GLS multiplies by the inverse twice, which squares its rounding error.
  if (method == Method::gls) return invert(task.sample, "GLS", 1e-6);
  if (!task.options.start.empty() || task.sample.is_wide()) return {};
  if (method != Method::paf && task.sample.n_variables() > 1000) return {};
  return method == Method::ml ? invert(task.sample, "Maximum likelihood") : try_invert(task.sample);
}

double likelihood_offset(const Sample& sample, const std::optional<CorrelationInverse>& inverse) {
  if (sample.is_wide()) return 0;
  return inverse ? inverse->log_determinant : log_determinant(sample, "Maximum likelihood");
}

/// Least squares weighs a covariance by the product of two variances, so deviations a thousand times
/// apart leave only four digits of the objective to the smaller variables.
double smallest_unit(const VectorXd& units) {
  Index smallest = 0;
  Index largest = 0;
  const double ratio = units.maxCoeff(&largest) / units.minCoeff(&smallest);
  if (ratio > 1000) {
    throw InputError(
        Kind::scale,
        "The standard deviations of {columns} differ by a factor of " + text(ratio) +
            ", and least squares on covariances cannot resolve more than 1000. Use standardize=True, "
            "rescale the variables, or use method 'ml', which does not depend on units.",
        {largest, smallest});
  }
  return units[smallest];
}

}  // namespace

Extraction extract_by_criterion(const Task& task) {
  const FitOptions& options = task.options;
  const Correlations correlations(task.sample);
  const std::optional<CorrelationInverse> inverse = inverse_for(task);
  std::unique_ptr<Criterion> criterion;
  double objective_unit = 1;
  if (options.method == Method::ml) {
    criterion = maximum_likelihood(correlations, likelihood_offset(task.sample, inverse));
  } else if (options.method == Method::gls && inverse) {
    criterion = generalized_least_squares(correlations, *inverse);
  } else {
    const double smallest = smallest_unit(task.units);
    criterion = least_squares(correlations, (task.units / smallest).cwiseAbs2());
    objective_unit = 2 * std::pow(smallest, 4);
  }
  // Principal axis is defined by its start, and SPSS makes only that one.
  const bool is_classical = options.method == Method::paf || options.convention == Convention::spss;
  const int n_starts = options.n_starts == automatic && is_classical ? 1 : options.n_starts;
  const BestOptimum best = find_optimum(task.minimizer, *criterion, first_start(task, *criterion, inverse),
                                        {{options.tol, options.max_iter}, n_starts, options.seed});
  const bool may_be_negative = options.method == Method::ml && task.sample.is_wide();
  return {.loadings = to_matrix(best.point.loadings()),
          .uniquenesses = to_vector(best.point.uniquenesses()),
          .objective = objective_unit * (may_be_negative ? best.value : std::max(best.value, 0.0)),
          .converged = best.converged,
          .n_iterations = best.n_iterations,
          .gradient_norm = best.gradient_norm,
          .heywood = {},
          .n_optima = best.n_optima};
}

}  // namespace efakit
