#include <string>

#include "efakit/rotation.hpp"
#include "linalg/products.hpp"
#include "rotation/problem.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

MatrixXd unit_columns(const Matrix& loadings) {
  if (loadings.empty()) throw InputError("Congruence needs at least one variable and one factor.");
  if (!map(loadings).allFinite()) throw InputError("The loadings have a missing or infinite value.");
  MatrixXd columns = map(loadings);
  for (auto column : columns.colwise()) {
    column *= 1 / rotation::magnitude(column);
    column.normalize();
  }
  return columns;
}

}  // namespace

Matrix congruence(const Matrix& first, const Matrix& second) {
  if (first.rows() != second.rows()) {
    throw InputError(Kind::mismatch, "Congruence compares loadings of the same variables, but these have " +
                                         std::to_string(first.rows()) + " and " +
                                         std::to_string(second.rows()) + " rows.");
  }
  require_memory(2.0 * static_cast<double>(first.cols()) * static_cast<double>(second.cols()),
                 "the congruences");
  return to_matrix(cross(unit_columns(first), unit_columns(second)).cwiseMax(-1).cwiseMin(1));
}

}  // namespace efakit
