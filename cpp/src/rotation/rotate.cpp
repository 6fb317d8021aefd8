#include "rotation/rotate.hpp"

#include <cmath>
#include <string>
#include <utility>

#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "rotation/arrange.hpp"
#include "rotation/optimum.hpp"
#include "rotation/support.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

using rotation::Optimum;
using rotation::Problem;

struct Request {
  const Rotation& rotation;
  Convention convention;
  std::uint64_t seed;
  const Vector& row_scale;
  /// Null: search for the best optimum.
  const Matrix* reference;
};

void check(const Matrix& loadings, const Rotation& rotation) {
  const Index p = loadings.rows();
  const Index m = loadings.cols();
  if (loadings.empty()) throw InputError("The loadings are empty: they need a variable and a factor.");
  if (m > p) {
    throw InputError("The loadings have more factors (" + std::to_string(m) + " columns) than variables (" +
                     std::to_string(p) + " rows). Are they transposed?");
  }
  // Unlike allFinite(), this vectorises.
  if (std::isnan((0 * map(loadings)).sum()))
    throw InputError("The loadings have a missing or infinite value.");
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

Optimum identity(Index n_factors) {
  return {.solution = {.transformation = MatrixXd::Identity(n_factors, n_factors), .converged = true},
          .is_arranged = true};
}

Rotated assembled(In loadings, Optimum optimum, const Rotation& rotation, const Request& request) {
  rotation::Solution& solution = optimum.solution;
  Rotated rotated{.criterion = solution.value, .converged = solution.converged, .n_optima = optimum.n_optima};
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
Optimum completed(In loadings, const Problem& problem, Optimum optimum, const Request& request) {
  rotation::Solution& solution = optimum.solution;
  solution.value = problem.traits().method == request.rotation.method ? problem.unscaled(solution.value) : 0;
  if (const auto second_stage = problem.traits().second_stage) {
    if (problem.rules().keeps_varimax_order) {
      solution.transformation = map(assembled(loadings, optimum, Rotation(), request).rotation_matrix);
      optimum.is_arranged = true;
    }
    solution.transformation = second_stage(problem, solution.transformation);
  }
  return optimum;
}

Optimum find_rotation(In loadings, const Request& request) {
  if (request.rotation.method == RotationMethod::none) return identity(loadings.cols());
  const Problem problem(loadings, request.row_scale, request.rotation, request.convention);
  if (const auto support = reduced_support(problem)) {
    if (support->rank == 0) return identity(loadings.cols());
    Request reduced = request;
    reduced.reference = nullptr;
    const MatrixXd active = multiply(loadings, support->basis.leftCols(support->rank));
    Optimum found = find_rotation(active, reduced);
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

Rotated rotate_near(const Matrix& loadings, const Matrix& reference, const Rotation& rotation,
                    Convention convention, const Vector& row_scale) {
  Rotated rotated = rotated_by(loadings, {rotation, convention, 0, row_scale, &reference});
  rotation::align(rotated, reference, row_scale);
  return rotated;
}

}  // namespace efakit
