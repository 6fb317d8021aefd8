#include "linalg/symmetric/blocked.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "linalg/symmetric/reduction.hpp"
#include "runtime/checks.hpp"
#include "runtime/crew.hpp"

namespace efakit {
namespace {

/// The power of two that brings the largest element near 1, or nothing if an element is not finite.
std::optional<double> unit_scale(const In& symmetric) {
  double largest = 0;
  for (Index j = 0; j < symmetric.cols(); ++j) {
    const auto column = symmetric.col(j).tail(symmetric.rows() - j);
    if (std::isnan((0 * column).sum())) return std::nullopt;
    largest = std::max(largest, column.cwiseAbs().maxCoeff());
  }
  return largest == 0 ? 1 : std::ldexp(1.0, -std::clamp(std::ilogb(largest), -1022, 1022));
}

}  // namespace

Eigenpairs blocked_eigenpairs(In symmetric, Index count) {
  const Crew crew;
  const Index size = symmetric.rows();
  require_memory(3.0 * static_cast<double>(size * size), "the eigenvectors");
  const std::optional<double> scale = unit_scale(symmetric);
  if (!scale) return {VectorXd::Constant(count, not_a_number), MatrixXd::Constant(size, count, not_a_number)};
  const Reduction reduction(symmetric, *scale);
  Eigenpairs pairs = divide_and_conquer(reduction.tridiagonal(), count);
  reduction.back_transform(pairs.vectors);
  pairs.values /= *scale;
  return pairs;
}

VectorXd blocked_eigenvalues(In symmetric) {
  const Crew crew;
  require_memory(static_cast<double>(symmetric.size()), "the eigenvalues");
  const std::optional<double> scale = unit_scale(symmetric);
  if (!scale) return VectorXd::Constant(symmetric.rows(), not_a_number);
  return eigenvalues_by_qr(Reduction(symmetric, *scale).tridiagonal()) / *scale;
}

}  // namespace efakit
