#include "rotation/alignment.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "linalg/products.hpp"
#include "rotation/assignment.hpp"
#include "rotation/problem.hpp"
#include "rotation/traits.hpp"

namespace efakit::rotation {
namespace {

/// With no square that overflows or vanishes.
MatrixXd near_one(MatrixXd columns) {
  for (auto column : columns.colwise()) column *= 1 / magnitude(column);
  return columns;
}

/// Of each column of `reference` (rows of the result) with each of `loadings`, where the former is known.
MatrixXd cosines_where_known(const In& loadings, const In& reference) {
  const MatrixXd is_known = (reference.array() == reference.array()).cast<double>();
  const MatrixXd theirs = near_one((is_known.array() > 0).select(reference, 0));
  const MatrixXd own = near_one(loadings);
  MatrixXd cosines = cross(theirs, own);
  const MatrixXd squares = cross(is_known, MatrixXd(own.cwiseAbs2()));
  for (Index k = 0; k < cosines.rows(); ++k) {
    const double length = theirs.col(k).norm();
    for (Index j = 0; j < cosines.cols(); ++j) {
      if (cosines(k, j) != 0) cosines(k, j) /= length * std::sqrt(squares(k, j));
    }
  }
  return cosines;
}

bool changes_nothing(const Arrangement& arrangement) {
  for (Index place = 0; const Placement& each : arrangement) {
    if (each.factor != place++ || each.is_flipped) return false;
  }
  return true;
}

/// Subtracting from 0 makes no negative zeros.
double signed_by(double value, bool is_flipped) { return is_flipped ? 0.0 - value : value; }

}  // namespace

Arrangement best_arrangement(In loadings, In reference, bool keeps_first) {
  const Index m = loadings.cols();
  const Index r = reference.cols();
  const MatrixXd cosines = cosines_where_known(loadings, reference);
  // Factors that one side lacks gain nothing from any match.
  MatrixXd gains = MatrixXd::Zero(std::max(m, r), std::max(m, r));
  gains.topLeftCorner(r, m) = cosines.cwiseAbs();
  // Two matches, which is all that this one displaces, gain 2 at most.
  if (keeps_first) gains(0, 0) = 3;
  const std::vector<Index> factors = best_assignment(gains);
  Arrangement arrangement;
  arrangement.reserve(static_cast<std::size_t>(m));
  for (Index match = 0; const Index factor : factors) {
    if (factor < m) {
      arrangement.push_back(match < r ? Placement{factor, cosines(match, factor) < 0, match}
                                      : Placement{factor});
    }
    ++match;
  }
  std::ranges::sort(arrangement.begin() + std::min(m, r), arrangement.end(), {}, &Placement::factor);
  return arrangement;
}

bool has_general_factor(const Rotation& rotation, Index n_factors) {
  return traits_of(rotation.method).has_general_factor && n_factors > 2;
}

void rearrange_columns(Matrix& matrix, const Arrangement& arrangement, bool is_signed) {
  const Matrix before = matrix;
  for (Index place = 0; const Placement& each : arrangement) {
    for (Index i = 0; i < matrix.rows(); ++i)
      matrix(i, place) = signed_by(before(i, each.factor), is_signed && each.is_flipped);
    ++place;
  }
}

void rearrange_square(Matrix& matrix, const Arrangement& arrangement, bool is_signed) {
  for (int side = 0; side < 2; ++side) {
    rearrange_columns(matrix, arrangement, is_signed);
    map(matrix).transposeInPlace();
  }
}

void rearrange(Rotated& rotated, const Arrangement& arrangement) {
  if (changes_nothing(arrangement)) return;
  for (Matrix* each : {&rotated.loadings, &rotated.structure, &rotated.rotation_matrix})
    rearrange_columns(*each, arrangement);
  rearrange_square(rotated.factor_correlations, arrangement);
  const Vector variance = rotated.variance;
  std::ranges::transform(arrangement, rotated.variance.begin(),
                         [&](const Placement& each) { return map(variance)[each.factor]; });
}

}  // namespace efakit::rotation
