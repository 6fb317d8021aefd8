#include "extraction/large/frame.hpp"

#include <algorithm>
#include <cmath>

#include "extraction/start.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"

namespace efakit::large {
namespace {

// A gap counts as at least this share of its eigenvalue, within the frame and outside it. That keeps the
// steps short where the pairs are too rough to tell it, and does not move the optimum.
constexpr double least_gap = 0.02;
constexpr double least_gap_outside = 0.1;

}  // namespace

/// Sixteen floats fill the widest register. The size is the same for every register.
Index Frame::size_for(Index n_factors) {
  return (n_factors + std::max<Index>(4, n_factors / 4) + 15) / 16 * 16;
}

bool Frame::renew(Likelihood& likelihood, MatrixXd& point, MatrixXd& guards) {
  const Index n_factors = point.cols();
  const Index size = n_factors + guards.cols();
  MatrixXd block(point.rows(), size);
  block.leftCols(n_factors) = Scores(point).values;
  block.rightCols(guards.cols()) = guards;
  MatrixXd whitener(size, size);
  cross_lower(block, whitener);
  if (!cholesky(whitener)) return false;
  invert_lower(whitener);
  const MatrixXd image = likelihood.weighted_gram(block);
  Eigenpairs ritz = eigenpairs(outer(multiply(whitener, cross(block, image)), whitener));
  if (!ritz.values.allFinite()) return false;
  const MatrixXd mix = cross(whitener, ritz.vectors);
  values_ = std::move(ritz.values);
  vectors_ = multiply(block, mix);

  multiply(image, mix, block);
  residual_ = (block.col(n_factors) - (values_[n_factors] * vectors_.col(n_factors))).norm();
  // The eigenvalues that are left out lie between 0 and about the last, and the shift centres them.
  block -= (values_[size - 1] / 2) * vectors_;
  for (Index k = 0; k < size; ++k) {
    const double length = k < n_factors ? std::sqrt(std::max(values_[k] - 1, weakest_start)) : 1;
    (k < n_factors ? point.col(k) : guards.col(k - n_factors)) =
        (length / block.col(k).norm()) * block.col(k);
  }
  invert_curvatures(n_factors);
  return true;
}

/// Within the span of A = U diag(s), a step U D changes C by dC_jk = D_jk s_k + D_kj s_j, and f by the sum of
/// dC_jk^2 / (2 g_j g_k). The step is the shortest D that gives Newton's dC.
void Frame::invert_curvatures(Index n_factors) {
  const ArrayXd values = values_.head(n_factors).array().max(1 + weakest_start);
  const ArrayXd lengths = (values - 1).sqrt();
  outside_ = values / (2 * (values - (values_.minCoeff() / 2)).max(least_gap_outside * values));
  direct_.resize(values_.size(), n_factors);
  mirrored_.resize(n_factors, n_factors);
  for (Index k = 0; k < n_factors; ++k) {
    for (Index j = 0; j < n_factors; ++j) {
      const double both = values[j] + values[k] - 2;
      const double share = values[j] * values[k] * lengths[k] / (2 * both * both);
      direct_(j, k) = share * lengths[k];
      mirrored_(j, k) = share * lengths[j];
    }
    for (Index j = n_factors; j < values_.size(); ++j)
      direct_(j, k) = values[k] / (2 * std::max(values[k] - values_[j], least_gap * values[k]));
    direct_.col(k).array() -= outside_[k];
  }
}

void Frame::precondition(Out gradient) const {
  const Index n_factors = gradient.cols();
  const MatrixXd coordinates = cross(vectors_, gradient);
  MatrixXd step = coordinates.cwiseProduct(direct_);
  step.topRows(n_factors) += coordinates.topRows(n_factors).transpose().cwiseProduct(mirrored_);
  for (Index k = 0; k < n_factors; ++k) gradient.col(k) *= outside_[k];
  multiply(vectors_, step, gradient, Into::add);
}

}  // namespace efakit::large
