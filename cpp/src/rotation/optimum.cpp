#include "rotation/optimum.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "linalg/cholesky.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "rotation/descent.hpp"
#include "rotation/effort.hpp"
#include "rotation/oblimin_sweeps.hpp"
#include "rotation/orthomax.hpp"
#include "rotation/scouts.hpp"
#include "rotation/search.hpp"
#include "rotation/starts.hpp"
#include "rotation/traits.hpp"
#include "runtime/random.hpp"

namespace efakit::rotation {
namespace {

// From these sizes on, single precision saves more than its copy of the loadings costs: so many rows for
// sweeps, and such a p m^2 for quasi-Newton steps, whose other work is in double precision.
constexpr Index long_sweeps = 200;
constexpr Index large_steps = 40'000;

bool is_large(const Problem& problem) {
  const MatrixXd& loadings = problem.loadings();
  return problem.traits().is_orthomax() ? loadings.rows() >= long_sweeps && loadings.cols() > 2
                                        : loadings.size() * loadings.cols() >= large_steps;
}

/// Calls work(solver).
template <class Work>
void with_solver(const Problem& problem, const Work& work) {
  const auto in_relay = [&](Solver&& rough, Solver& exact) {
    Relay relay(rough, exact);
    work(relay);
  };
  if (problem.traits().is_orthomax()) {
    Orthomax exact(problem.loadings(), problem.orthomax_kappa());
    if (!is_large(problem)) return work(exact);
    return in_relay(RoughOrthomax(problem.loadings(), problem.orthomax_kappa()), exact);
  }
  Objective objective = objective_of(problem);
  Descent exact(objective);
  if (!is_large(problem)) return work(exact);
  auto rough_objective = objective_of<double, float>(problem);
  in_relay(Descent(rough_objective), exact);
}

/// The orthogonal Procrustes solution. Free loadings count as 0, except in a column that specifies
/// only zeros, where they are the salient ones.
MatrixXd toward_target(const Problem& problem) {
  MatrixXd target = problem.weighted(problem.rotation().target);
  for (auto column : target.colwise()) {
    const double guess = (column.array().abs() > 0).any() ? 0 : 1;
    column = column.array().isFinite().select(column, guess);
  }
  return nearest_orthogonal(cross(problem.loadings(), target));
}

/// Whether a random quarter of the rows locates the factors well enough for a start.
bool is_tall(const MatrixXd& loadings) {
  return loadings.rows() >= std::max<Index>(1000, 64 * loadings.cols());
}

MatrixXd quarter_of(const MatrixXd& loadings) {
  Random random(0);
  std::vector<Index> chosen(static_cast<std::size_t>(loadings.rows() / 4));
  for (Index first = 0; Index& row : chosen) {
    row = first + static_cast<Index>(random.bits() % 4);
    first += 4;
  }
  MatrixXd rows(std::ssize(chosen), loadings.cols());
  for (Index j = 0; j < rows.cols(); ++j) {
    for (Index i = 0; const Index row : chosen) rows(i++, j) = loadings(row, j);
  }
  return rows;
}

MatrixXd first_start(const Problem& problem) {
  const MatrixXd& loadings = problem.loadings();
  const Traits& traits = problem.traits();
  MatrixXd start = MatrixXd::Identity(loadings.cols(), loadings.cols());
  if (traits.has_target()) {
    start = toward_target(problem);
  } else if (traits.starts_from_varimax() && is_tall(loadings)) {
    turn_toward_varimax<float>(quarter_of(loadings), block_of(start));
  } else if (traits.starts_from_varimax() && loadings.rows() >= long_sweeps) {
    turn_toward_varimax<float>(loadings, block_of(start));
  } else if (traits.starts_from_varimax()) {
    turn_toward_varimax<double>(loadings, block_of(start));
  }
  perturb(block_of(start));
  return start;
}

/// Takes the solution from the first start to the best one.
void search_on(const Problem& problem, const Effort& effort, std::uint64_t seed, Solver& solver,
               Optimum& best) {
  if (effort.most > 1)
    best.n_optima = search(solver, best.solution, effort, *scouts_for(problem, effort, seed));
  if (best.solution.converged() && best.solution.reached > tight_tolerance)
    solver.minimize(best.solution, tight_tolerance);
}

/// Another program's single start, stopped where that program stops it. Empty if the convention has none.
std::optional<Optimum> conventional_optimum(const Problem& problem) {
  if (problem.rotation().n_starts > 1) return {};
  const ConventionRules& rules = problem.rules();
  const MatrixXd& loadings = problem.loadings();
  const RotationMethod method = problem.traits().method;
  if (method == RotationMethod::oblimin && rules.oblimin_tolerance) {
    return Optimum{.solution = sweep_oblimin(loadings, problem.rotation().gamma, *rules.oblimin_tolerance),
                   .is_arranged = true};
  }
  if (!problem.traits().is_orthomax() || !rules.orthomax_tolerance) return {};
  double least_gain = *rules.orthomax_tolerance / static_cast<double>(loadings.rows());
  if (method == RotationMethod::quartimax) least_gain = rules.quartimax_tolerance.value_or(least_gain);
  return Optimum{
      .solution = sweep_while_gaining(loadings, problem.orthomax_kappa(), least_gain / problem.unscaled(1))};
}

}  // namespace

Optimum best_optimum(const Problem& problem, std::uint64_t seed) {
  if (auto found = conventional_optimum(problem)) return std::move(*found);
  Optimum best{.solution = {.transformation = first_start(problem)}};
  with_solver(problem, [&](Solver& solver) {
    solver.minimize(best.solution, makes_one_start(problem) ? tight_tolerance : solver.interim_tolerance());
    search_on(problem, effort_after(problem, best.solution), seed, solver, best);
  });
  return best;
}

Optimum best_optimum(const Problem& problem, Solution first, std::uint64_t seed) {
  if (!first.converged()) return best_optimum(problem, seed);
  Optimum best{.solution = std::move(first)};
  if (const Effort effort = effort_after(problem, best.solution); effort.most > 1)
    with_solver(problem, [&](Solver& solver) { search_on(problem, effort, seed, solver, best); });
  return best;
}

std::optional<MatrixXd> start_near(const Problem& problem, In reference) {
  const MatrixXd& loadings = problem.loadings();
  MatrixXd inverse_gram = cross(loadings, loadings);
  if (std::isnan(invert_definite(inverse_gram))) return {};
  MatrixXd start = multiply(inverse_gram, cross(loadings, problem.weighted(reference)));
  if (!Geometry(loadings.cols(), problem.oblique()).restore(block_of(start))) return {};
  return start;
}

Optimum optimum_near(const Problem& problem, In reference) {
  std::optional<MatrixXd> start = start_near(problem, reference);
  if (!start) return best_optimum(problem, 0);
  Optimum near{.solution = {.transformation = *std::move(start)}};
  with_solver(problem, [&](Solver& solver) { solver.minimize(near.solution, tight_tolerance); });
  return near;
}

}  // namespace efakit::rotation
