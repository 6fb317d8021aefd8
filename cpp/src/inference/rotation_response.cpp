#include "inference/rotation_response.hpp"

#include "extraction/traits.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "rotation/objective.hpp"
#include "rotation/optimum.hpp"
#include "rotation/promax.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

using rotation::Oblique;
using rotation::Problem;

Problem problem_of(const Estimates& estimates, const FitOptions& options) {
  return {estimates.loadings, estimates.row_scale, options.rotation, options.convention};
}

void require_determined(bool holds) {
  if (holds) return;
  throw InputError(
      Kind::undefined,
      "The rotation is not determined: other rotations nearby are just as good, so the loadings have no "
      "standard errors. Choose another rotation, or specify more of the target.");
}

MatrixXd varimax_stage(const Problem& problem, const Fit& fit) {
  const MatrixXd nearby = multiply(fit.extraction.loadings, nearest_orthogonal(fit.rotated.rotation_matrix));
  return optimum_near(problem, nearby).solution.transformation;
}

}  // namespace

RotationResponse::RotationResponse(const Fit& fit, const Estimates& estimates)
    : options_(fit.options),
      unit_(rotation::magnitude(estimates.loadings)),
      turn_(map(fit.rotated.rotation_matrix)) {
  const Problem problem = problem_of(estimates, options_);
  oblique_ = problem.oblique();
  criterion_unit_ = problem.unscaled(1);
  if (options_.rotation.method == RotationMethod::promax) turn_ = varimax_stage(problem, fit);
  for (Index k = oblique_ == Oblique::all ? 0 : 1; k < turn_.cols(); ++k) {
    for (Index j = 0; j < (oblique_ == Oblique::none ? k : turn_.cols()); ++j) {
      if (j != k) planes_.emplace_back(j, k);
    }
  }
  if (planes_.empty()) return;
  conditions_ = conditions(estimates, turn_);
  inverse_jacobian_ = inverse(jacobian(estimates));
  // The conditions are of order 1 or more, and their differences good to about 1e-10.
  require_determined(inverse_jacobian_.allFinite() && inverse_jacobian_.cwiseAbs().maxCoeff() < 1e7);
}

MatrixXd RotationResponse::turn_for(const Estimates& estimates) const {
  if (planes_.empty()) return turn_;
  const VectorXd shortfall = conditions_ - conditions(estimates, turn_);
  MatrixXd turn = stepped(multiply(inverse_jacobian_, shortfall));
  if (options_.rotation.method == RotationMethod::promax)
    return promax(problem_of(estimates, options_), turn);
  require_determined(rotation::Geometry(turn.cols(), oblique_).restore(block_of(turn)));
  return turn;
}

// The criterion's gradient, or without a rotation the off-diagonal of the canonical form, L'D^2 L.
VectorXd RotationResponse::conditions(const Estimates& estimates, MatrixXd turn) const {
  MatrixXd values(turn.cols(), turn.cols());
  if (options_.rotation.method == RotationMethod::none) {
    MatrixXd scaled = multiply(estimates.loadings, turn);
    const ResidualWeighting weighting = traits_of(options_.method).weighting;
    if (weighting == ResidualWeighting::by_uniquenesses || weighting == ResidualWeighting::by_inverse) {
      scaled.array().colwise() /= estimates.uniquenesses.array().sqrt();
    } else if (!estimates.row_scale.empty()) {
      scaled.array().colwise() /= map(estimates.row_scale).array();
    } else {
      scaled /= unit_;
    }
    cross(scaled, scaled, values);
  } else {
    const Problem problem = problem_of(estimates, options_);
    rotation::Objective objective = objective_of(problem);
    require_determined(objective.move_to(block_of(turn), false) < infinity);
    objective.gradient(block_of(values));
    values *= problem.unscaled(1) / criterion_unit_;
  }
  VectorXd free(std::ssize(planes_));
  for (Index index = 0; const auto& [j, k] : planes_) free[index++] = values(j, k);
  return free;
}

MatrixXd RotationResponse::stepped(const VectorXd& step) const {
  MatrixXd relative = MatrixXd::Identity(turn_.cols(), turn_.cols());
  for (Index index = 0; const auto& [j, k] : planes_) {
    relative(j, k) = step[index++];
    if (oblique_ == Oblique::none) relative(k, j) = -relative(j, k);
  }
  return multiply(turn_, relative);
}

// Central differences of the analytic gradient.
MatrixXd RotationResponse::jacobian(const Estimates& estimates) const {
  constexpr double length = 1e-5;
  const Index size = std::ssize(planes_);
  MatrixXd slopes(size, size);
  for (Index index = 0; index < size; ++index) {
    checkpoint();
    const VectorXd step = length * VectorXd::Unit(size, index);
    slopes.col(index) =
        (conditions(estimates, stepped(step)) - conditions(estimates, stepped(-step))) / (2 * length);
  }
  return slopes;
}

}  // namespace efakit
