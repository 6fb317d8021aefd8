#include "linalg/symmetric/reduction.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/symmetric.hpp"
#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// The reflections whose updates are applied together. A wider panel makes that product more efficient,
// and each step within the panel dearer.
constexpr Index panel_width = 16;

struct Reflection {
  double tau;
  double image;
};

/// Turns x into the v, with v[0] = 1, for which (I - tau v v') x is zero after its first element.
Reflection reflect(Eigen::Map<VectorXd> x) {
  const double head = std::exchange(x[0], 0);
  const double rest = x.squaredNorm();
  Reflection reflection{.tau = 0, .image = head};
  // The matrix is scaled so that its largest element is near 1, so a smaller rest is far below rounding.
  // It would lead to subnormal numbers, which are inexact and slow.
  if (rest > 1e-200) {
    reflection.image = -std::copysign(std::sqrt((head * head) + rest), head);
    reflection.tau = 1 - (head / reflection.image);
    x *= 1 / (head - reflection.image);
  }
  x[0] = 1;
  return reflection;
}

/// Exchanges columns 2 i and 2 i + 1, so that U swapped(U)' = V W' + W V' for U = [v w v w ...].
void swap_pairs(const In& from, Out to) {
  for (Index c = 0; c < from.cols(); ++c) to.col(c) = from.col(c ^ 1);
}

}  // namespace

Reduction::Reduction(In symmetric, double scale)
    : size_(symmetric.rows()), taus_(VectorXd::Zero(size_)), tridiagonal_{taus_, taus_} {
  const Index group = symmetric_group_size();
  const Index padded = (size_ + group - 1) / group * group;
  // Columns a large power of two apart would compete for the same cache lines.
  work_.setZero(padded + (padded % 64 == 0 ? 8 : 0), padded);
  for (Index j = 0; j < size_; ++j) {
    if (j % 256 == 255) checkpoint();
    work_.col(j).segment(j, size_ - j) = scale * symmetric.col(j).tail(size_ - j);
  }
  MatrixXd updates(work_.rows(), 2 * panel_width);
  MatrixXd swapped(work_.rows(), 2 * panel_width);
  for (Index first = 0; first < size_; first += panel_width) {
    reduce_panel(first, std::min(panel_width, size_ - first), updates);
    const Index next = first + panel_width;
    if (next >= size_) break;
    const Index left = padded - next;
    swap_pairs(updates.middleRows(next, left), swapped.topRows(left));
    outer_lower(updates.middleRows(next, left), swapped.topRows(left), work_.block(next, next, left, left),
                Into::subtract);
  }
}

/// Each reflection changes A by -(v w' + w v'). Within a panel those changes wait in `updates`.
void Reduction::reduce_panel(Index first, Index count, MatrixXd& updates) {
  const Index group = symmetric_group_size();
  double mix[2 * panel_width];
  double swapped[2 * panel_width];
  updates.bottomRows(updates.rows() - first).setZero();
  for (Index k = first; k < first + count; ++k) {
    if (size_ - k > 512) checkpoint();
    const Index waiting = 2 * (k - first);
    const Index top = k / group * group;
    const Index height = work_.cols() - top;
    const In earlier = updates.block(top, 0, height, waiting);
    for (Index c = 0; c < waiting; ++c) swapped[c] = updates(k, c ^ 1);
    multiply(earlier, In(swapped, waiting, 1, waiting), work_.col(k).segment(top, height), Into::subtract);
    tridiagonal_.diagonal[k] = work_(k, k);

    const Index below = size_ - k - 1;
    if (below == 0) break;
    const auto [tau, image] = reflect({&work_(k + 1, k), below});
    taus_[k] = tau;
    tridiagonal_.couplings[k] = image;
    if (tau == 0) continue;

    // w = y - (tau y'v / 2) v, where y = tau A v.
    auto v = updates.col(waiting).segment(top, height);
    auto w = updates.col(waiting + 1).segment(top, height);
    v.segment(k + 1 - top, below) = work_.col(k).segment(k + 1, below);
    // Passes alternate in direction, so that each starts on what the last one left in the cache.
    add_symmetric_product(work_, top, k % 2 == 1, &updates(0, waiting), &updates(0, waiting + 1));
    cross(earlier, v, Out(mix, waiting, 1, waiting));
    for (Index c = 0; c < waiting; ++c) swapped[c] = mix[c ^ 1];
    multiply(earlier, In(swapped, waiting, 1, waiting), w, Into::subtract);
    w.head(k + 1 - top).setZero();
    w = tau * (w - ((tau / 2 * w.dot(v)) * v));
  }
}

/// A run of reflections is I - V S V' with S upper triangular (Schreiber and Van Loan 1989).
void Reduction::back_transform(Out vectors) const {
  // Longer runs make better products, but S costs the square of their length.
  const Index run = size_ > 400 ? 48 : 24;
  for (Index first = (size_ - 2) / run * run; first >= 0; first -= run) {
    checkpoint();
    const Index height = size_ - first - 1;
    const Index count = std::min(run, height);
    MatrixXd reflectors = work_.block(first + 1, first, height, count);
    for (Index c = 1; c < count; ++c) reflectors.col(c).head(c).setZero();
    const MatrixXd overlaps = cross(reflectors, reflectors);
    MatrixXd triangle = MatrixXd::Zero(count, count);
    for (Index c = 0; c < count; ++c) {
      multiply(triangle.leftCols(c), overlaps.col(c).head(c), triangle.col(c), Into::subtract);
      triangle(c, c) = 1;
      triangle.col(c) *= taus_[first + c];
    }
    const MatrixXd weights = multiply(outer(triangle, reflectors), vectors.bottomRows(height));
    multiply(reflectors, weights, vectors.bottomRows(height), Into::subtract);
  }
}

}  // namespace efakit
