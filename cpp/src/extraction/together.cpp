#include "extraction/together.hpp"

#include <cstddef>

#include "correlation/effective_rows.hpp"
#include "correlation/state.hpp"
#include "extraction/first_optima.hpp"
#include "extraction/iterative.hpp"
#include "extraction/refactoring.hpp"
#include "extraction/spectrum_limits.hpp"
#include "extraction/start.hpp"
#include "extraction/traits.hpp"

namespace efakit {
namespace {

// Each lane has an R of its own. Beyond these sizes they crowd the cache, and one problem fills the vectors.
constexpr Index most_variables = 64;
constexpr Index most_parameters = 600;

/// DWLS has none here: its weights take far longer than its descent.
std::optional<Formula> formula_of(const FitOptions& options) {
  if (is_textbook(options)) return {};
  switch (traits_of(options.method).weighting) {
    case ResidualWeighting::by_uniquenesses:
      return Formula::likelihood;
    case ResidualWeighting::by_inverse:
      return Formula::generalized_squares;
    case ResidualWeighting::by_units:
      return Formula::least_squares;
    default:
      return {};
  }
}

bool is_plain(const Sample* sample) {
  return sample != nullptr && !sample->is_deferred() && !sample->summary().smoothed &&
         !is_short_of_rows(*sample);
}

/// A start that brings loadings is the same for every sample, and none refuses these uniquenesses.
bool has_shared_start(const FitOptions& options) {
  const auto psi = map(options.start).array();
  return !options.start_loadings.empty() && (psi >= 0 && psi <= 1).all();
}

}  // namespace

bool gains_together(Index n_variables, Index n_factors, const FitOptions& options) {
  return formula_of(options) && options.standardize && n_variables <= most_variables &&
         n_variables * (n_factors + 1) <= most_parameters &&
         (options.start.empty() || has_shared_start(options)) && n_starts_of(options) <= 1;
}

std::vector<std::optional<Extraction>> extract_together(std::span<const Sample* const> samples,
                                                        Index n_factors, const FitOptions& options) {
  std::vector<std::optional<Extraction>> extractions(samples.size());
  const std::optional<Formula> formula = formula_of(options);
  if (!formula) return extractions;
  std::vector<std::size_t> places;
  std::vector<SmallProblem> problems;
  for (std::size_t place = 0; place < samples.size(); ++place) {
    if (!is_plain(samples[place])) continue;
    places.push_back(place);
    problems.push_back({samples[place]->corr().data(), spectrum_limits::noise_edge(*samples[place]),
                        formula == Formula::likelihood
                            ? spectrum_limits::noise_misfit(*samples[place], n_factors)
                            : infinity});
  }
  if (places.empty()) return extractions;
  const Index p = samples[places[0]]->n_variables();
  const Parameters start =
      options.start.empty() ? Parameters() : parameters(options.start_loadings, map(options.start));
  const FirstOptima found = first_optima({.each = problems,
                                          .formula = *formula,
                                          .n_variables = p,
                                          .n_factors = n_factors,
                                          .stopping = {options.tol, options.max_iter},
                                          .fixed_bound = fixed_bound(options),
                                          .may_search = n_starts_of(options) == automatic,
                                          .follows_textbook = follows_textbook(options),
                                          .start = options.start.empty() ? nullptr : start.values.data()});
  const double unit = formula == Formula::least_squares ? least_squares_unit : 1;
  for (Index k = 0; k < std::ssize(places); ++k) {
    const FirstOptima::End& end = found.ends[static_cast<std::size_t>(k)];
    if (!end.is_final) continue;
    const std::size_t place = places[static_cast<std::size_t>(k)];
    // Its Cholesky factor was found.
    samples[place]->state().is_indefinite.get([] { return false; });
    const Eigen::Map<const MatrixXd> point(map(found.points).col(k).data(), p, n_factors + 1);
    extractions[place] = {.loadings = to_matrix(point.leftCols(n_factors)),
                          .uniquenesses = to_vector(point.col(n_factors)),
                          .objective = unit * std::max(end.value, 0.0),
                          .converged = true,
                          .n_iterations = end.n_iterations,
                          .gradient_norm = end.gradient_norm,
                          .heywood = on_bounds(point.col(n_factors), map(found.bounds).col(k)),
                          .n_optima = 1};
  }
  return extractions;
}

}  // namespace efakit
