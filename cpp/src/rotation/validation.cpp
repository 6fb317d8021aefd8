// Whether a rotation's parameters are in range, and whether its target is enough.
#include <algorithm>
#include <string>

#include "linalg/dense.hpp"
#include "rotation/rotate.hpp"
#include "rotation/traits.hpp"
#include "runtime/checks.hpp"

namespace efakit {

namespace {

void require(bool holds, const char* name, const char* range, double value) {
  if (!holds)
    throw InputError(Kind::option, std::string(name) + " must be " + range + ", not " + text(value) + ".");
}

void validate_target(const Matrix& target) {
  if (target.empty()) {
    throw InputError(Kind::option,
                     "A target rotation needs a target: a p x m matrix, with NaN for the free loadings.");
  }
  if (map(target).array().isInf().any()) throw InputError(Kind::option, "The target has an infinite value.");
  if (map(target).array().isNaN().all())
    throw InputError(Kind::option, "The target specifies nothing: it is all NaN.");
}

std::string shape(Index rows, Index cols) { return std::to_string(rows) + " x " + std::to_string(cols); }

}  // namespace

bool is_underdetermined(const Rotation& rotation) {
  if (!rotation::traits_of(rotation.method).has_target()) return false;
  const Index m = rotation.target.cols();
  Eigen::Array<Index, Eigen::Dynamic, 1> counts =
      map(rotation.target).array().isFinite().colwise().count().transpose();
  if (is_oblique(rotation.method)) return (counts < m - 1).any();
  // Any k factors can turn among themselves in k (k - 1) / 2 ways.
  std::sort(counts.begin(), counts.end());
  for (Index k = 2; k <= m; ++k) {
    if (counts.head(k).sum() < k * (k - 1) / 2) return true;
  }
  return false;
}

void validate(const Rotation& rotation) {
  require(rotation.n_starts >= 0, "n_starts", "automatic or 1 or more", rotation.n_starts);
  require(rotation.power >= 1 && rotation.power < infinity, "Promax's power", "1 or more", rotation.power);
  // The range that SPSS allows. Toward 0.8 the factors collapse into one another.
  require(rotation.gamma <= 0.8 && rotation.gamma >= -9999, "Oblimin's gamma", "between -9999 and 0.8",
          rotation.gamma);
  const double delta = rotation.delta.value_or(1);
  require(delta > 0 && delta < infinity, "Geomin's delta", "positive", delta);
  require(rotation.kappa >= 0 && rotation.kappa <= 1, "Crawford-Ferguson's kappa", "between 0 and 1",
          rotation.kappa);
  if (rotation::traits_of(rotation.method).has_target()) validate_target(rotation.target);
}

void validate(const Rotation& rotation, Index n_variables, Index n_factors) {
  validate(rotation);
  const Matrix& goal = rotation.target;
  if (rotation::traits_of(rotation.method).has_target() &&
      (goal.rows() != n_variables || goal.cols() != n_factors)) {
    throw InputError(Kind::option, "The target is " + shape(goal.rows(), goal.cols()) +
                                       ", but the loadings are " + shape(n_variables, n_factors) +
                                       " (variables x factors).");
  }
}

}  // namespace efakit
