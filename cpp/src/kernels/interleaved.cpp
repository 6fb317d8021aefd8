#include "kernels/interleaved.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "kernels/packet.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

using namespace simd;
/// One number of each matrix.
using Lane = Eigen::Array<double, width, 1>;
static_assert(batch_size % width == 0);

/// Keeps quotients defined without a branch, and moves no eigenvalue by more than its root.
constexpr double tiny = 1e-100;

Eigen::Map<const Lane> lanes_at(const double* matrix, Index element) {
  return Eigen::Map<const Lane>(matrix + (width * element));
}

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
void update_and_multiply(double* matrix, Index size, Index j, Step* steps) {
  std::array<Loaded, Count> top;
  for (int c = 0; c < Count; ++c) top[c] = Loaded(steps[j + c]);
  const auto update = [&](Index i, int c, Loaded& row) {
    double* const element = matrix + (width * (i + ((j + c) * size)));
    const Packet value = pmadd(row.v, top[c].w, pmadd(row.w, top[c].v, ploadu<Packet>(element)));
    pstoreu(element, value);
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
Lane reflect(double* matrix, Index size, Index k, Step* steps) {
  Lane squared_norm = Lane::Zero();
  for (Index i = k + 1; i < size; ++i) {
    steps[i].u = lanes_at(matrix, i + (k * size)) + (steps[i].v * steps[k].w) + (steps[i].w * steps[k].v);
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
void sweep(BatchRows& diagonal, BatchRows& couplings, Index top) {
  using Each = Eigen::Array<double, batch_size, 1>;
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

void tridiagonalize_interleaved(MatrixXd& matrices, Index first, BatchRows& diagonals, BatchRows& couplings) {
  const Index size = diagonals.cols();
  double* const matrix = matrices.data();
  std::vector<Step> steps(size);
  for (Index k = 0; k < size; ++k) {
    if (k % 64 == 63) checkpoint();
    diagonals.col(k).segment<width>(first) = lanes_at(matrix, k * (size + 1)) + (2 * steps[k].v * steps[k].w);
    if (k + 1 < size) couplings.col(k).segment<width>(first) = reflect(matrix, size, k, steps.data());
  }
}

void diagonalize_interleaved(BatchRows& diagonals, BatchRows& couplings) {
  // Wilkinson's shift takes about two sweeps for each eigenvalue. The limit only rules out a hang.
  constexpr int most_sweeps = 100;
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  // Dropping an off-diagonal element moves no eigenvalue by more than its size (Weyl's inequality), so
  // one below epsilon times the norm is rounding. The floor is above what `tiny` adds.
  const double squared_norm = diagonals.square().maxCoeff() + couplings.maxCoeff();
  const double negligible = (epsilon * epsilon * squared_norm) + std::sqrt(tiny);
  for (Index top = 0; top + 1 < diagonals.cols(); ++top) {
    for (int i = 0; i < most_sweeps && couplings.col(top).maxCoeff() > negligible; ++i) {
      sweep(diagonals, couplings, top);
    }
  }
}

}  // namespace efakit
