#include "rotation/geometry.hpp"

#include <cmath>

#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "rotation/layout.hpp"

namespace efakit::rotation {
namespace {

// The squared length of a column of T is its factor's variance inflation. Beyond this the factor
// correlations are singular for every purpose.
constexpr double largest_inflation = 1e7;

/// T C'^-1 is orthogonal if T'T = C C'.
bool orthogonalize(Block<double> transformation, Block<double> factor, Block<double> work) {
  cross(transformation, transformation, factor);
  if (!cholesky(map(factor))) return false;
  invert_lower(map(factor));
  outer(transformation, factor, work);
  transformation.copy(work);
  return true;
}

/// Gram-Schmidt gives the same matrix.
template <class Real>
MaskOf<Real> orthogonalize(Block<Real> transformation, Block<Real> /*factor*/, Block<Real> /*work*/) {
  MaskOf<Real> is_regular = !MaskOf<Real>{};
  for (Index j = 0; j < transformation.cols; ++j) {
    const Block<Real> column = transformation.col(j);
    const Real squared_length = dot(column, column);
    is_regular = is_regular && squared_length > 0;
    const Real reciprocal = 1 / sqrt(squared_length);
    for (Index i = 0; i < column.rows; ++i) column(i) *= reciprocal;
    for (Index k = j + 1; k < transformation.cols; ++k)
      add_multiple(-dot(column, transformation.col(k)), column, transformation.col(k));
  }
  return is_regular;
}

bool invert_in_place(Block<double> square) { return !std::isnan(invert_definite(map(square))); }
template <class Real>
MaskOf<Real> invert_in_place(Block<Real> square) {
  return invert_definite(square) < infinity;
}

}  // namespace

using namespace lanewise;

template <class Real>
GeometryOf<Real>::GeometryOf(Index n_factors, Oblique oblique) : oblique_(oblique) {
  arena_.lay_out([&] {
    for (Block<Real>* each : {&correlations_, &work_}) *each = arena_.take(n_factors, n_factors);
  });
}

template <class Real>
MaskOf<Real> GeometryOf<Real>::restore(const Block<Real> transformation) {
  if (oblique_ == Oblique::none) return orthogonalize(transformation, correlations_, work_);
  const Index m = transformation.cols;
  cross(transformation, transformation, correlations_);
  const MaskOf<Real> is_regular = invert_in_place(correlations_);
  if (!any(is_regular)) return is_regular;
  if (oblique_ == Oblique::all_but_first) separate_first(transformation);
  const Block<Real> reciprocals = work_.col(0);
  for (Index j = 0; j < m; ++j) {
    const Real deviation = sqrt(correlations_(j, j));
    reciprocals(j) = 1 / deviation;
    for_each_row<Real>(m, [=](auto row) { row.set(transformation, j, row(transformation, j) * deviation); });
  }
  for (Index j = 0; j < m; ++j) {
    for_each_row<Real>(m, [=, column = correlations_.col(j), reciprocal = reciprocals(j)](auto row) {
      row.set(column, 0, row(column) * (reciprocal * row(reciprocals)));
    });
  }
  return is_regular && dot(transformation, transformation) < largest_inflation;
}

// With C = (T'T)^-1, T c_0 is orthogonal to the other columns of T, and their factors keep the covariances
// that the first does not explain.
template <class Real>
void GeometryOf<Real>::separate_first(const Block<Real> transformation) {
  const Index m = transformation.cols;
  const Real reciprocal = 1 / correlations_(0, 0);
  for (Index k = 1; k < m; ++k) {
    const Real slope = correlations_(k, 0) * reciprocal;
    add_multiple(slope, transformation.col(k), transformation.col(0));
    add_multiple(-slope, correlations_.col(0), correlations_.col(k));
  }
  for (Index k = 1; k < m; ++k) correlations_(0, k) = correlations_(k, 0) = 0;
}

template <class Real>
void GeometryOf<Real>::project(const Block<Real> moments, const Block<Real> gradient) const {
  for (Index k = 0; k < moments.cols; ++k) {
    for (Index j = 0; j < moments.rows; ++j) {
      gradient(j, k) = oblique_ != Oblique::none ? moments(j, k) - (moments(j, j) * correlations_(j, k))
                                                 : (moments(j, k) - moments(k, j)) * 0.5;
    }
    gradient(k, k) = 0;
  }
}

template <class Real>
void GeometryOf<Real>::curvature(const Block<Real> moments, const Block<Real> spread,
                                 const PairBlocks<Real> hessian) const {
  // Away from an optimum the terms of a plane rotation can cancel, which would ask for a huge step.
  constexpr double least_share = 0.1;
  for (Index k = 0; k < moments.cols; ++k) {
    for (Index j = 0; j < moments.rows; ++j) {
      if (oblique_ == Oblique::all || (oblique_ == Oblique::all_but_first && j > 0 && k > 0)) {
        hessian.own(j, k) = abs(spread(j, k)) + abs(moments(j, j));
        hessian.mirrored(j, k) = moments(j, j) + moments(k, k);
      } else {
        const Real mixing = spread(j, k) + spread(k, j);
        const Real net = mixing - (moments(j, j) + moments(k, k));
        hessian.own(j, k) = max(abs(net), least_share * abs(mixing)) * (oblique_ == Oblique::none ? 0.5 : 1);
        hessian.mirrored(j, k) = 0;
      }
    }
  }
}

template class GeometryOf<double>;
template class GeometryOf<Scout>;
template class GeometryOf<Item>;

}  // namespace efakit::rotation
