#include "kernels/symmetric.hpp"

#include <algorithm>

#include "kernels/packet.hpp"

namespace efakit {
namespace {

using namespace simd;

// Four columns share each load of x and y, and their weights and sums take half of 16 registers.
constexpr Index group = std::max<Index>(4, width);

/// Adds to y = A x what a group of columns of the lower triangle gives, as columns and as rows.
void add_group(const double* columns, Index stride, Index first, Index end, const double* x, double* y) {
  Packet weights[group];
  Packet sums[group];
  EFAKIT_UNROLL
  for (Index c = 0; c < group; ++c) {
    weights[c] = pset1<Packet>(x[first + c]);
    sums[c] = pset1<Packet>(0.0);
  }
  for (Index i = first + group; i < end; i += width) {
    const auto along = ploadu<Packet>(x + i);
    auto total = ploadu<Packet>(y + i);
    EFAKIT_UNROLL
    for (Index c = 0; c < group; ++c) {
      const auto element = load_once<Packet>(columns + i + (c * stride));
      total = pmadd(element, weights[c], total);
      sums[c] = pmadd(element, along, sums[c]);
    }
    pstoreu(y + i, total);
  }
  EFAKIT_UNROLL
  for (Index c = 0; c < group; ++c) {
    double sum = predux(sums[c]);
    EFAKIT_UNROLL
    for (Index r = 0; r < group; ++r) {
      sum += columns[first + std::max(r, c) + (std::min(r, c) * stride)] * x[first + r];
    }
    y[first + c] += sum;
  }
}

}  // namespace

Index symmetric_group_size() { return group; }

void add_symmetric_product(const MatrixXd& lower, Index first, bool backwards, const double* x, double* y) {
  const Index end = lower.cols();
  for (Index done = 0; done < end - first; done += group) {
    const Index column = backwards ? end - group - done : first + done;
    add_group(lower.col(column).data(), lower.rows(), column, end, x, y);
  }
}

SecularSum secular_sum(const double* poles, const double* weights, Index count, double origin,
                       double offset) {
  auto values = pset1<Packet>(0.0);
  auto derivatives = values;
  Index j = 0;
  for (; j + width <= count; j += width) {
    const Packet distance =
        psub(psub(ploadu<Packet>(poles + j), pset1<Packet>(origin)), pset1<Packet>(offset));
    const Packet inverse = pdiv(pset1<Packet>(1.0), distance);
    const Packet term = pmul(ploadu<Packet>(weights + j), inverse);
    values = padd(values, term);
    derivatives = pmadd(term, inverse, derivatives);
  }
  SecularSum sum{.value = predux(values), .derivative = predux(derivatives)};
  for (; j < count; ++j) {
    const double inverse = 1 / ((poles[j] - origin) - offset);
    sum.value += weights[j] * inverse;
    sum.derivative += weights[j] * inverse * inverse;
  }
  return sum;
}

}  // namespace efakit
