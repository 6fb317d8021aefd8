#include "rotation/geometry.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"

namespace efakit::rotation {
namespace {

// The squared length of a column of T is its factor's variance inflation. Beyond this the factor
// correlations are singular for every purpose.
constexpr double largest_inflation = 1e7;

}  // namespace

Geometry::Geometry(Index n_factors, bool is_oblique)
    : is_oblique_(is_oblique), correlations_(n_factors, n_factors), work_(n_factors, n_factors) {}

bool Geometry::restore(MatrixXd& transformation) {
  if (!is_oblique_) {
    // T C'^-1 is orthogonal if T'T = C C'.
    MatrixXd& factor = correlations_;
    cross(transformation, transformation, factor);
    if (!cholesky(factor)) return false;
    invert_lower(factor);
    outer(transformation, factor, work_);
    transformation.swap(work_);
    return true;
  }
  cross(transformation, transformation, correlations_);
  if (std::isnan(invert_definite(correlations_))) return false;
  auto deviations = work_.col(0);
  deviations = correlations_.diagonal().cwiseSqrt();
  for (Index j = 0; j < transformation.cols(); ++j) transformation.col(j) *= deviations[j];
  deviations = deviations.cwiseInverse();
  for (Index j = 0; j < transformation.cols(); ++j)
    correlations_.col(j).array() *= deviations[j] * deviations.array();
  return transformation.squaredNorm() < largest_inflation;
}

void Geometry::project(const MatrixXd& moments, MatrixXd& gradient) const {
  for (Index k = 0; k < moments.cols(); ++k) {
    for (Index j = 0; j < moments.rows(); ++j) {
      gradient(j, k) = is_oblique_ ? moments(j, k) - (moments(j, j) * correlations_(j, k))
                                   : (moments(j, k) - moments(k, j)) / 2;
    }
    gradient(k, k) = 0;
  }
}

void Geometry::curvature(const MatrixXd& moments, const MatrixXd& spread, PairBlocks& hessian) const {
  // Away from an optimum the terms of a plane rotation can cancel, which would ask for a huge step.
  constexpr double least_share = 0.1;
  for (Index k = 0; k < moments.cols(); ++k) {
    for (Index j = 0; j < moments.rows(); ++j) {
      if (is_oblique_) {
        hessian.own(j, k) = std::abs(spread(j, k)) + std::abs(moments(j, j));
        hessian.mirrored(j, k) = moments(j, j) + moments(k, k);
      } else {
        const double mixing = spread(j, k) + spread(k, j);
        const double net = mixing - (moments(j, j) + moments(k, k));
        hessian.own(j, k) = std::max(std::abs(net), least_share * std::abs(mixing)) / 2;
        hessian.mirrored(j, k) = 0;
      }
    }
  }
}

}  // namespace efakit::rotation
