#include "rotation/rotate.hpp"

#include <cmath>
#include <string>
#include <utility>

#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "rotation/arrange.hpp"
#include "rotation/optimum.hpp"
#include "rotation/promax.hpp"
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

/// A rotation matrix before its factors are ordered.
struct Turn {
  Optimum optimum;
  /// Under SPSS's convention, promax keeps the order of varimax, whose matrix this then is.
  MatrixXd ordering;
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

/// basis * diag(turn, I)
MatrixXd embedded(const MatrixXd& turn, const MatrixXd& basis) {
  MatrixXd whole = basis;
  multiply(basis.leftCols(turn.cols()), turn, whole.leftCols(turn.cols()));
  return whole;
}

Turn unturned(Index n_factors) {
  return {.optimum = {.solution = {.turn = MatrixXd::Identity(n_factors, n_factors), .converged = true}},
          .ordering = {}};
}

Turn find_turn(In loadings, const Request& request) {
  const Problem problem(loadings, request.row_scale, request.rotation, request.convention);
  if (const auto support = reduced_support(problem)) {
    if (support->rank == 0) return unturned(loadings.cols());
    Request reduced = request;
    reduced.reference = nullptr;
    const MatrixXd active = multiply(loadings, support->basis.leftCols(support->rank));
    Turn turn = find_turn(active, reduced);
    turn.optimum.solution.turn = embedded(turn.optimum.solution.turn, support->basis);
    if (turn.ordering.size() > 0) turn.ordering = embedded(turn.ordering, support->basis);
    return turn;
  }
  Turn turn{.optimum = request.reference != nullptr ? optimum_near(problem, *request.reference)
                                                    : best_optimum(problem, request.seed),
            .ordering = {}};
  rotation::Solution& solution = turn.optimum.solution;
  solution.value = problem.method() == request.rotation.method ? problem.unscaled(solution.value) : 0;
  if (request.rotation.method == RotationMethod::promax) {
    if (request.convention == Convention::spss) turn.ordering = solution.turn;
    solution.turn = promax(problem, solution.turn);
  }
  return turn;
}

/// (T'T)^-1, exactly symmetric and with exact ones on the diagonal. The solver scaled T through T'T, which
/// loses digits where the factors correlate highly, so this scales it once more.
Matrix factor_correlations(MatrixXd& turn, bool is_oblique) {
  Matrix correlations(turn.cols(), turn.cols());
  if (is_oblique) {
    MatrixXd axes = inverse(turn);
    for (Index j = 0; j < turn.cols(); ++j) {
      const double length = axes.row(j).norm();
      turn.col(j) *= length;
      axes.row(j) /= length;
    }
    outer_lower(axes, correlations);
    mirror_lower(correlations);
  }
  map(correlations).diagonal().setOnes();
  return correlations;
}

Vector sums_of_squares(const Matrix& loadings, const MatrixXd& turn) {
  if (turn.size() == 0) return {};
  const MatrixXd turned = multiply(loadings, turn) / rotation::magnitude(loadings);
  return to_vector(turned.colwise().squaredNorm().transpose());
}

Rotated rotated_by(const Matrix& loadings, const Request& request) {
  check(loadings, request.rotation);
  const RotationMethod method = request.rotation.method;
  Turn turn = method == RotationMethod::none ? unturned(loadings.cols()) : find_turn(loadings, request);
  rotation::Solution& solution = turn.optimum.solution;
  Rotated rotated;

  rotated.factor_correlations = factor_correlations(solution.turn, is_oblique(method));
  rotated.rotation_matrix = to_matrix(solution.turn);
  rotated.loadings = loadings;
  if (method != RotationMethod::none) multiply(loadings, solution.turn, rotated.loadings);
  rotated.structure = rotated.loadings;
  if (is_oblique(method)) multiply(rotated.loadings, rotated.factor_correlations, rotated.structure);
  rotated.criterion = solution.value;
  rotated.converged = solution.converged;
  rotated.n_optima = turn.optimum.n_optima;
  rotation::arrange(rotated, request.rotation, sums_of_squares(loadings, turn.ordering));
  return rotated;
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
