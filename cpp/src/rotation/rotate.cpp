#include "rotation/rotate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>

#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "rotation/arrange.hpp"
#include "rotation/layout.hpp"
#include "rotation/optimum.hpp"
#include "rotation/support.hpp"
#include "rotation/together.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

using rotation::Problem;

struct Request {
  const Rotation& rotation;
  Convention convention;
  std::uint64_t seed;
  const Vector& row_scale;
  /// Null: search for the best optimum.
  const Matrix* reference;
};

/// Unlike allFinite(), this vectorises.
bool is_finite(const Matrix& values) { return !std::isnan((0 * map(values)).sum()); }

void check(const Matrix& loadings, const Rotation& rotation) {
  const Index p = loadings.rows();
  const Index m = loadings.cols();
  if (loadings.empty()) throw InputError("The loadings are empty: they need a variable and a factor.");
  if (m > p) {
    throw InputError("The loadings have more factors (" + std::to_string(m) + " columns) than variables (" +
                     std::to_string(p) + " rows). Are they transposed?");
  }
  if (!is_finite(loadings)) throw InputError("The loadings have a missing or infinite value.");
  validate(rotation, p, m);
  require_memory(static_cast<double>(m) * static_cast<double>((8 * p) + (32 * m)), "the rotation");
}

/// basis * diag(transformation, I)
MatrixXd embedded(const MatrixXd& transformation, const MatrixXd& basis) {
  MatrixXd whole = basis;
  multiply(basis.leftCols(transformation.cols()), transformation, whole.leftCols(transformation.cols()));
  return whole;
}

/// (T'T)^-1, exactly symmetric and with exact ones on the diagonal. The solver scaled T through T'T, which
/// loses digits where the factors correlate highly, so this scales it once more.
Matrix factor_correlations(MatrixXd& transformation, RotationMethod method) {
  Matrix correlations(transformation.cols(), transformation.cols());
  if (is_oblique(method)) {
    MatrixXd axes = inverse(transformation);
    for (Index j = 0; j < transformation.cols(); ++j) {
      const double length = axes.row(j).norm();
      transformation.col(j) *= length;
      axes.row(j) /= length;
    }
    outer_lower(axes, correlations);
    if (has_general_factor(method)) map(correlations).col(0).setZero();
    mirror_lower(correlations);
  }
  map(correlations).diagonal().setOnes();
  return correlations;
}

rotation::Optimum identity(Index n_factors) {
  return {.solution = {.transformation = MatrixXd::Identity(n_factors, n_factors),
                       .reached = rotation::by_convention},
          .is_arranged = true};
}

Rotated assembled(In loadings, rotation::Optimum optimum, const Rotation& rotation, const Request& request) {
  rotation::Solution& solution = optimum.solution;
  Rotated rotated{
      .criterion = solution.value, .converged = solution.converged(), .n_optima = optimum.n_optima};
  rotated.factor_correlations = factor_correlations(solution.transformation, rotation.method);
  rotated.rotation_matrix = to_matrix(solution.transformation);
  rotated.loadings = to_matrix(loadings);
  if (rotation.method != RotationMethod::none) multiply(loadings, solution.transformation, rotated.loadings);
  rotated.structure = rotated.loadings;
  if (is_oblique(rotation.method)) multiply(rotated.loadings, rotated.factor_correlations, rotated.structure);
  if (optimum.is_arranged) {
    rotation::measure_variance(rotated);
  } else if (rules_of(request.convention).arranges_standardized_loadings) {
    rotation::arrange(rotated, rotation, request.row_scale);
  } else {
    rotation::arrange(rotated, rotation, {});
  }
  return rotated;
}

/// Takes the criterion's optimum to the method's solution, on the scale of the loadings.
rotation::Optimum completed(In loadings, const Problem& problem, rotation::Optimum optimum,
                            const Request& request) {
  rotation::Solution& solution = optimum.solution;
  solution.value = problem.reported(solution.value);
  if (const auto second_stage = problem.traits().second_stage) {
    if (problem.rules().keeps_varimax_order) {
      solution.transformation = map(assembled(loadings, optimum, Rotation(), request).rotation_matrix);
      optimum.is_arranged = true;
    }
    solution.transformation = second_stage(problem, solution.transformation);
  }
  return optimum;
}

rotation::Optimum find_rotation(In loadings, const Request& request) {
  if (request.rotation.method == RotationMethod::none) return identity(loadings.cols());
  const Problem problem(loadings, request.row_scale, request.rotation, request.convention);
  if (const auto support = reduced_support(problem)) {
    if (support->rank == 0) return identity(loadings.cols());
    Request reduced = request;
    reduced.reference = nullptr;
    const MatrixXd active = multiply(loadings, support->basis.leftCols(support->rank));
    rotation::Optimum found = find_rotation(active, reduced);
    found.solution.transformation = embedded(found.solution.transformation, support->basis);
    return found;
  }
  return completed(loadings, problem,
                   request.reference != nullptr ? optimum_near(problem, *request.reference)
                                                : best_optimum(problem, request.seed),
                   request);
}

Rotated rotated_by(const Matrix& loadings, const Request& request) {
  check(loadings, request.rotation);
  return assembled(loadings, find_rotation(loadings, request), request.rotation, request);
}

}  // namespace

Rotated rotate(const Matrix& loadings, const Rotation& rotation, Convention convention, std::uint64_t seed) {
  return rotate(loadings, rotation, convention, seed, {});
}

Rotated rotate(const Matrix& loadings, const Rotation& rotation, Convention convention, std::uint64_t seed,
               const Vector& row_scale) {
  return rotated_by(loadings, {rotation, convention, seed, row_scale, nullptr});
}

std::vector<std::optional<Rotated>> rotate_together(std::span<const Matrix* const> loadings,
                                                    const Rotation& rotation, Convention convention,
                                                    std::uint64_t seed, const Matrix* reference) {
  std::vector<std::optional<Rotated>> results(loadings.size());
  if (rotation.method == RotationMethod::none) return results;
  const Vector no_scale;
  const Request request{rotation, convention, seed, no_scale, reference};
  std::vector<std::optional<Problem>> problems(loadings.size());
  std::vector<std::size_t> waiting;
  waiting.reserve(loadings.size());
  for (std::size_t place = 0; place < loadings.size(); ++place) {
    if (loadings[place] == nullptr || !is_finite(*loadings[place])) continue;
    const Problem& problem = problems[place].emplace(*loadings[place], no_scale, rotation, convention);
    if (!suits_lanes(problem)) return results;
    if (!reduced_support(problem)) waiting.push_back(place);
  }
  std::array<const Problem*, rotation::Item::width> group{};
  std::array<rotation::Solution, rotation::Item::width> firsts;
  for (auto next = waiting.begin(); next != waiting.end();) {
    checkpoint();
    std::size_t count = 0;
    for (auto other = next; other != waiting.end() && count < group.size(); ++other) {
      if (!can_share_lanes(*problems[*next], *problems[*other])) continue;
      group[count] = &*problems[*other];
      std::iter_swap(next + static_cast<Index>(count++), other);
    }
    solve_in_lanes(std::span(group).first(count), reference, firsts);
    for (std::size_t index = 0; index < count; ++index, ++next) {
      const Matrix& unrotated = *loadings[*next];
      const Problem& problem = *group[index];
      rotation::Solution& first = firsts[index];
      if (reference != nullptr && !first.converged()) continue;
      try {
        rotation::Optimum best = reference != nullptr ? rotation::Optimum{std::move(first)}
                                                      : best_optimum(problem, std::move(first), seed);
        results[*next] =
            assembled(unrotated, completed(unrotated, problem, std::move(best), request), rotation, request);
        if (reference != nullptr) rotation::align(*results[*next], *reference, rotation, no_scale);
      } catch (const InputError&) {
        // rotate() will refuse it again, where the caller can tell which one it was.
        results[*next].reset();
      }
    }
  }
  return results;
}

Rotated rotate_near(const Matrix& loadings, const Matrix& reference, const Rotation& rotation,
                    Convention convention, const Vector& row_scale) {
  Rotated rotated = rotated_by(loadings, {rotation, convention, 0, row_scale, &reference});
  rotation::align(rotated, reference, rotation, row_scale);
  return rotated;
}

}  // namespace efakit
