#include "rotation/optimum.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "linalg/cholesky.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "rotation/descent.hpp"
#include "rotation/effort.hpp"
#include "rotation/oblimin_sweeps.hpp"
#include "rotation/orthomax.hpp"
#include "rotation/scouts.hpp"
#include "rotation/search.hpp"
#include "rotation/traits.hpp"
#include "runtime/random.hpp"

namespace efakit::rotation {
namespace {

// How far varimax is taken, in radians, when it only supplies a start: a fifth of the largest angle, pi / 4.
constexpr double rough_tolerance = 0.15;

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
  MatrixXd rows(loadings.rows() / 4, loadings.cols());
  for (Index i = 0; i < rows.rows(); ++i)
    rows.row(i) = loadings.row((4 * i) + static_cast<Index>(random.bits() % 4));
  return rows;
}

/// A rough varimax rotation is far cheaper than the steps that it saves.
void set_first_start(const Problem& problem, Solution& start) {
  const MatrixXd& loadings = problem.loadings();
  const Traits& traits = problem.traits();
  const Traits& varimax = traits_of(RotationMethod::varimax);
  // The first unrotated factor is the natural guess at a general one.
  if (traits.has_general_factor) return;
  if (traits.has_target()) {
    start.transformation = toward_target(problem);
  } else if (is_tall(loadings)) {
    const MatrixXd rows = quarter_of(loadings);
    Orthomax(rows, varimax).approach(start, rough_tolerance);
  } else if (!traits.is_orthomax()) {
    Orthomax(loadings, varimax).approach(start, rough_tolerance);
  }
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
  Optimum found{.solution = {.transformation = MatrixXd::Identity(loadings.cols(), loadings.cols())}};
  Orthomax(loadings, problem.traits()).sweep_while_gaining(found.solution, least_gain / problem.unscaled(1));
  return found;
}

}  // namespace

Optimum best_optimum(const Problem& problem, std::uint64_t seed) {
  if (auto found = conventional_optimum(problem)) return std::move(*found);
  const Index m = problem.loadings().cols();
  Optimum best{.solution = {.transformation = MatrixXd::Identity(m, m)}};
  const auto solve = [&](Solver& solver) {
    set_first_start(problem, best.solution);
    perturb(best.solution.transformation);
    solver.minimize(best.solution, tight_tolerance);
    const Effort effort = effort_after(problem, best.solution);
    if (effort.most > 1)
      best.n_optima = search(solver, best.solution, effort, *starts_for(problem, effort, seed));
  };
  if (!problem.traits().is_orthomax()) {
    Objective objective = problem.objective();
    Descent descent(objective);
    solve(descent);
    return best;
  }
  Orthomax orthomax(problem.loadings(), problem.traits());
  solve(orthomax);
  return best;
}

Optimum optimum_near(const Problem& problem, In reference) {
  const MatrixXd& loadings = problem.loadings();
  MatrixXd inverse_gram = cross(loadings, loadings);
  const bool is_regular = !std::isnan(invert_definite(inverse_gram));
  Optimum near{
      .solution = {.transformation = multiply(inverse_gram, cross(loadings, problem.weighted(reference)))}};
  if (!is_regular ||
      !Geometry(loadings.cols(), problem.oblique()).restore(block_of(near.solution.transformation))) {
    return best_optimum(problem, 0);
  }
  if (problem.traits().is_orthomax()) {
    Orthomax(loadings, problem.traits()).minimize(near.solution, tight_tolerance);
  } else {
    Objective objective = problem.objective();
    Descent(objective).minimize(near.solution, tight_tolerance);
  }
  return near;
}

}  // namespace efakit::rotation
