#include "rotation/promax.hpp"

#include <cmath>

#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "rotation/geometry.hpp"
#include "runtime/checks.hpp"

namespace efakit::rotation {
namespace {

/// v |v|^(power - 1), with each column scaled to a largest value of 1 so that none underflows.
void sharpen(MatrixXd& loadings, double power) {
  for (auto column : loadings.colwise()) column /= column.cwiseAbs().maxCoeff();
  auto values = loadings.array();
  if (power == 4) {
    values *= values.abs().cube();
  } else {
    values = values.unaryExpr(
        [power](double value) { return std::copysign(std::pow(std::abs(value), power), value); });
  }
}

}  // namespace

MatrixXd promax(const Problem& problem, const MatrixXd& varimax) {
  const MatrixXd unrotated = problem.standardized();
  const double power = problem.rotation().power;
  MatrixXd target = multiply(unrotated, varimax);
  if (problem.rules().normalizes_promax_target) target.array().colwise() *= kaiser_weights(target);
  sharpen(target, power);
  MatrixXd inverse_gram = cross(unrotated, unrotated);
  const bool is_regular = !std::isnan(invert_definite(inverse_gram));
  MatrixXd transformation = multiply(inverse_gram, cross(unrotated, target));
  if (!is_regular || !Geometry(transformation.cols(), Oblique::all).restore(block_of(transformation))) {
    throw InputError(
        Kind::option,
        "Promax with power " + text(power) +
            " merges two factors into one. Use a lower power, fewer factors or another rotation.");
  }
  return transformation;
}

}  // namespace efakit::rotation
