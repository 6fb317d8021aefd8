#include "kernels/lane_triangles.hpp"

#include <algorithm>

#include "kernels/packet.hpp"

namespace efakit {
namespace {

using Floats = Lanes<float>;
constexpr int side = triangle_side;

template <bool Transposed, int Cols>
void triangle_panel(const Block<float> lower, const Floats* block, Floats* out) {
  const Index rows = lower.rows;
  for (Index first = 0; first < rows; first += side) {
    Floats sums[side * Cols];
    EFAKIT_UNROLL
    for (Floats& sum : sums) sum = 0;
    const Index end = Transposed ? rows : first + side;
    for (Index term = Transposed ? first : 0; term < end; ++term) {
      Floats elements[side];
      EFAKIT_UNROLL
      for (int r = 0; r < side; ++r)
        elements[r] = Transposed ? lower(term, first + r) : lower(first + r, term);
      EFAKIT_UNROLL
      for (int k = 0; k < Cols; ++k) {
        const Floats factor = block[term + (k * rows)];
        EFAKIT_UNROLL
        for (int r = 0; r < side; ++r)
          sums[r + (k * side)] = mul_add(elements[r], factor, sums[r + (k * side)]);
      }
    }
    EFAKIT_UNROLL
    for (int k = 0; k < side * Cols; ++k) out[first + (k % side) + ((k / side) * rows)] = sums[k];
  }
}

template <bool Transposed>
void triangle_product(Block<float> lower, FloatBlock block, FloatBlock out) {
  for (Index k = 0; k < out.cols;) {
    const Index left = out.cols - k;
    const Index count = left == 5 || left == 6 || left == 9 ? 3 : std::min<Index>(left, 4);
    if (count == 1) triangle_panel<Transposed, 1>(lower, &block(0, k), &out(0, k));
    if (count == 2) triangle_panel<Transposed, 2>(lower, &block(0, k), &out(0, k));
    if (count == 3) triangle_panel<Transposed, 3>(lower, &block(0, k), &out(0, k));
    if (count == 4) triangle_panel<Transposed, 4>(lower, &block(0, k), &out(0, k));
    k += count;
  }
}

}  // namespace

void multiply_lower(Block<float> lower, FloatBlock block, FloatBlock out) {
  triangle_product<false>(lower, block, out);
}

void cross_lower(Block<float> lower, FloatBlock block, FloatBlock out) {
  triangle_product<true>(lower, block, out);
}

void residual_squares(const Block<float> lower, const FloatBlock a, const FloatBlock b,
                      const FloatBlock out) {
  for (Index i = 0; i < a.rows; i += side) {
    Floats squares[side] = {0, 0, 0};
    for (Index j = 0; j < a.rows; j += side) {
      Floats residuals[side * side];
      EFAKIT_UNROLL
      for (int t = 0; t < side * side; ++t) residuals[t] = lower(i + (t % side), j + (t / side));
      for (Index k = 0; k < a.cols; ++k) {
        EFAKIT_UNROLL
        for (int t = 0; t < side * side; ++t) residuals[t] -= a(i + (t % side), k) * b(j + (t / side), k);
      }
      EFAKIT_UNROLL
      for (int t = 0; t < side * side; ++t)
        squares[t % side] = mul_add(residuals[t], residuals[t], squares[t % side]);
    }
    for (int r = 0; r < side; ++r) out(i + r) = squares[r];
  }
}

void factor_cross(const FloatBlock a, const FloatBlock b, const FloatBlock upper) {
  for (Index l = 0; l < a.cols; ++l) {
    for (Index k = 0; k <= l; ++k) {
      Floats sums[side] = {0, 0, 0};
      for (Index i = 0; i < a.rows; i += side) {
        for (int r = 0; r < side; ++r) sums[r] = mul_add(a(i + r, k), b(i + r, l), sums[r]);
      }
      upper(k, l) = sums[0] + sums[1] + sums[2];
    }
  }
  for (Index k = 0; k < a.cols; ++k) {
    Floats pivot = upper(k, k);
    for (Index j = 0; j < k; ++j) pivot -= upper(j, k) * upper(j, k);
    pivot = max(pivot, 8 * epsilon_of<Floats> * upper(k, k));
    upper(k, k) = sqrt(pivot);
    const Floats reciprocal = upper(k, k) * (1 / pivot);
    for (Index l = k + 1; l < a.cols; ++l) {
      Floats sum = upper(k, l);
      for (Index j = 0; j < k; ++j) sum -= upper(j, k) * upper(j, l);
      upper(k, l) = sum * reciprocal;
    }
  }
}

void divide_by_upper(const FloatBlock upper, const FloatBlock block) {
  for (Index k = 0; k < block.cols; ++k) {
    const Floats reciprocal = 1 / upper(k, k);
    for (Index i = 0; i < block.rows; i += side) {
      Floats sums[side];
      for (int r = 0; r < side; ++r) sums[r] = block(i + r, k);
      for (Index l = 0; l < k; ++l) {
        for (int r = 0; r < side; ++r) sums[r] -= upper(l, k) * block(i + r, l);
      }
      for (int r = 0; r < side; ++r) block(i + r, k) = sums[r] * reciprocal;
    }
  }
}

}  // namespace efakit
