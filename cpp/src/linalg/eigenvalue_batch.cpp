#include "linalg/eigenvalue_batch.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "linalg/decompositions.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

using namespace simd;
using Lane = EigenvalueBatch::Lane;

/// Keeps quotients defined without a branch, and moves no eigenvalue by more than its root.
constexpr double tiny = 1e-100;

template <class Array>
Array with_sign_of(const Array& magnitude, const Array& sign) {
  return magnitude.binaryExpr(sign, [](double a, double b) { return std::copysign(a, b); });
}

/// The vectors of two Householder steps: the last one's update A += v w' + w v', which is still to be
/// applied, and this one's reflector u with y = A u.
struct Step {
  Lane v = Lane::Zero();
  Lane w = Lane::Zero();
  Lane u = Lane::Zero();
  Lane y = Lane::Zero();
};

/// A Step in registers. Compilers copy a Lane through memory, in halves.
struct Loaded {
  Loaded() = default;
  explicit Loaded(const Step& step) : v(load(step.v)), w(load(step.w)), u(load(step.u)), y(load(step.y)) {}

  static Packet load(const Lane& lane) { return ploadu<Packet>(lane.data()); }

  Packet v{};
  Packet w{};
  Packet u{};
  Packet y{};
};

/// Updates `Count` columns of the lower triangle from column j on and adds their part of y, in one pass.
template <int Count>
void update_and_multiply(Lane* matrix, Index size, Index j, Step* steps) {
  std::array<Loaded, Count> top;
  for (int c = 0; c < Count; ++c) top[c] = Loaded(steps[j + c]);
  const auto update = [&](Index i, int c, Loaded& row) {
    Lane& element = matrix[i + ((j + c) * size)];
    const Packet value = pmadd(row.v, top[c].w, pmadd(row.w, top[c].v, Loaded::load(element)));
    pstoreu(element.data(), value);
    if (&row != &top[c]) top[c].y = pmadd(value, row.u, top[c].y);
    row.y = pmadd(value, top[c].u, row.y);
  };
  for (int c = 0; c < Count; ++c) {
    for (int r = c; r < Count; ++r) update(j + r, c, top[r]);
  }
  for (Index i = j + Count; i < size; ++i) {
    Loaded row(steps[i]);
    for (int c = 0; c < Count; ++c) update(i, c, row);
    pstoreu(steps[i].y.data(), row.y);
  }
  for (int c = 0; c < Count; ++c) pstoreu(steps[j + c].y.data(), top[c].y);
}

/// Reflects by I - tau u u' so that column k ends below its subdiagonal, and returns that element squared.
Lane reflect(Lane* matrix, Index size, Index k, Step* steps) {
  Lane squared_norm = Lane::Zero();
  for (Index i = k + 1; i < size; ++i) {
    steps[i].u = matrix[i + (k * size)] + (steps[i].v * steps[k].w) + (steps[i].w * steps[k].v);
    steps[i].y.setZero();
    squared_norm += steps[i].u.square();
  }
  const Lane signed_norm = with_sign_of<Lane>(squared_norm.sqrt(), steps[k + 1].u);
  steps[k + 1].u += signed_norm;
  const Lane tau = ((signed_norm * steps[k + 1].u) + tiny).inverse();

  Index j = k + 1;
  for (; j + 1 < size; j += 2) update_and_multiply<2>(matrix, size, j, steps);
  if (j < size) update_and_multiply<1>(matrix, size, j, steps);

  Lane form = Lane::Zero();
  for (Index i = k + 1; i < size; ++i) form += steps[i].u * steps[i].y;
  form *= tau / 2;
  for (Index i = k + 1; i < size; ++i) {
    steps[i].v = steps[i].u;
    steps[i].w = tau * ((form * steps[i].u) - steps[i].y);
  }
  return squared_norm;
}

/// One root-free QL sweep (Pal, Walker and Kahan, in Parlett 1980) from the last row up to row `top`,
/// with Wilkinson's shift. It is valid across couplings of zero, so all lanes can take the same steps.
template <class Rows>
void sweep(Rows& diagonal, Rows& couplings, Index top) {
  using Each = Eigen::Array<double, Rows::RowsAtCompileTime, 1>;
  const Index last = diagonal.cols() - 1;
  const Each half_gap = (diagonal.col(top + 1) - diagonal.col(top)) / 2;
  const Each radius = (half_gap.square() + couplings.col(top) + tiny).sqrt();
  const Each shift = diagonal.col(top) - (couplings.col(top) / (half_gap + with_sign_of(radius, half_gap)));
  Each sine = Each::Zero();
  Each gamma = diagonal.col(last) - shift;
  Each pivot = gamma.square() + tiny;
  for (Index i = last - 1; i >= top; --i) {
    const Each coupling = couplings.col(i) + tiny;
    const Each sum = pivot + coupling;
    couplings.col(i + 1) = sine * sum;
    const Each inverse = sum.inverse();
    sine = coupling * inverse;
    const Each next = ((pivot * (diagonal.col(i) - shift)) - (coupling * gamma)) * inverse;
    diagonal.col(i + 1) = gamma + (diagonal.col(i) - next);
    pivot = (next.square() + tiny) * (sum / pivot);
    gamma = next;
  }
  couplings.col(top) = sine * pivot;
  diagonal.col(top) = shift + gamma;
}

}  // namespace

EigenvalueBatch::EigenvalueBatch(Index size) : size_(size) {
  if (capacity(size) > 1) lanes_.assign(size * size, Lane::Zero());
  diagonal_.setZero(most_matrices, size);
  couplings_.setZero(most_matrices, size);
}

void EigenvalueBatch::add(const In& symmetric) {
  if (capacity(size_) == 1) {
    diagonal_.row(count_++) = eigenvalues_of(symmetric).transpose();
    return;
  }
  const Index lane = count_++ % width;
  for (Index j = 0; j < size_; ++j) {
    for (Index i = j; i < size_; ++i) lanes_[i + (j * size_)][lane] = symmetric(i, j);
  }
  if (lane == width - 1) tridiagonalize_lanes();
}

void EigenvalueBatch::tridiagonalize_lanes() {
  const Index first = (count_ - 1) / width * width;
  if (const Index unused = first + width - count_; unused > 0) {
    for (Lane& element : lanes_) element.tail(unused).setZero();
  }
  Lane* matrix = lanes_.data();
  std::vector<Step> steps(size_);
  for (Index k = 0; k < size_; ++k) {
    if (k % 64 == 63) checkpoint();
    diagonal_.col(k).segment<width>(first) = matrix[k * (size_ + 1)] + (2 * steps[k].v * steps[k].w);
    if (k + 1 < size_) couplings_.col(k).segment<width>(first) = reflect(matrix, size_, k, steps.data());
  }
}

MatrixXd EigenvalueBatch::solve() {
  constexpr int most_sweeps = 100;
  if (capacity(size_) > 1) {
    if (count_ % width != 0) tridiagonalize_lanes();
    const double squared_norm = diagonal_.square().maxCoeff() + couplings_.maxCoeff();
    const double negligible = (epsilon * epsilon * squared_norm) + std::sqrt(tiny);
    for (Index top = 0; top + 1 < size_; ++top) {
      for (int i = 0; i < most_sweeps && couplings_.col(top).maxCoeff() > negligible; ++i) {
        sweep(diagonal_, couplings_, top);
      }
    }
  }
  MatrixXd values = diagonal_.topRows(std::exchange(count_, 0)).transpose();
  for (auto column : values.colwise()) std::sort(column.data(), column.data() + size_, std::greater());
  diagonal_.setZero();
  couplings_.setZero();
  return values;
}

}  // namespace efakit
