// Register tiles for products. Factor analysis multiplies thin and tiny matrices, for which the
// packing in a general matrix product costs more than the arithmetic; these read operands in place.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "kernels/packet.hpp"
#include "kernels/views.hpp"

namespace efakit::tiles {

// 3 x 4 accumulators and their operands fill 16 vector registers.
inline constexpr Index tall = 3;
inline constexpr Index wide = 4;

/// Element (k, j) of B is b[k * b_step + j * b_stride].
struct Operands {
  const double* a;
  const double* b;
  double* out;
  Index a_stride;
  Index b_step;
  Index b_stride;
  Index out_stride;
  Index depth;
  Into into;
};

template <class Lanes>
inline constexpr Index lane_count = sizeof(Lanes) / sizeof(double);

template <class Lanes>
EIGEN_ALWAYS_INLINE Lanes combined(const double* old, const Lanes& product, Into into) {
  const auto before = simd::ploadu<Lanes>(old);
  return into == Into::add ? simd::padd(before, product) : simd::psub(before, product);
}

/// out = A B on `Tall` packets of rows and `Wide` columns. The last packet starts at row `last`: it
/// may overlap the one before, which is how a ragged edge is covered without masks.
template <class Lanes, int Tall, int Wide>
void by_columns(const Operands& task, Index last) {
  const auto row = [last](int i) { return i == Tall - 1 ? last : i * lane_count<Lanes>; };
  Lanes sums[Wide][Tall];
  EFAKIT_UNROLL
  for (int j = 0; j < Wide; ++j) {
    EFAKIT_UNROLL
    for (int i = 0; i < Tall; ++i) sums[j][i] = simd::pset1<Lanes>(0.0);
  }
  const double* a = task.a;
  const double* b = task.b;
  for (Index k = 0; k < task.depth; ++k, a += task.a_stride, b += task.b_step) {
    Lanes column[Tall];
    EFAKIT_UNROLL
    for (int i = 0; i < Tall; ++i) column[i] = simd::ploadu<Lanes>(a + row(i));
    EFAKIT_UNROLL
    for (int j = 0; j < Wide; ++j) {
      const auto weight = simd::pset1<Lanes>(b[j * task.b_stride]);
      EFAKIT_UNROLL
      for (int i = 0; i < Tall; ++i) sums[j][i] = simd::pmadd(column[i], weight, sums[j][i]);
    }
  }
  const Into into = task.into;
  const Index stride = task.out_stride;
  double* out = task.out;
  EFAKIT_UNROLL
  for (int j = 0; j < Wide; ++j, out += stride) {
    if (into != Into::assign) {
      EFAKIT_UNROLL
      for (int i = 0; i < Tall; ++i) sums[j][i] = combined(out + row(i), sums[j][i], into);
    }
    EFAKIT_UNROLL
    for (int i = 0; i < Tall; ++i) simd::pstoreu(out + row(i), sums[j][i]);
  }
}

/// out = A'B on `Tall` columns of A and `Wide` of B, as inner products of at least one packet.
template <class Lanes, int Tall, int Wide>
void by_inner_products(const Operands& task, Index /*last*/) {
  constexpr Index lanes = lane_count<Lanes>;
  static constexpr double ones_then_zeros[] = {1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0};
  // The first packet takes the ragged part; its lanes that the loop reads again are masked out.
  const Index head = ((task.depth - 1) % lanes) + 1;
  const auto mask = simd::ploadu<Lanes>(ones_then_zeros + 8 - head);
  const double* a = task.a;
  const double* b = task.b;
  Lanes sums[Wide][Tall];
  Lanes left[Tall];
  EFAKIT_UNROLL
  for (int i = 0; i < Tall; ++i) left[i] = simd::pmul(mask, simd::ploadu<Lanes>(a + (i * task.a_stride)));
  EFAKIT_UNROLL
  for (int j = 0; j < Wide; ++j) {
    EFAKIT_UNROLL
    for (int i = 0; i < Tall; ++i)
      sums[j][i] = simd::pmul(left[i], simd::ploadu<Lanes>(b + (j * task.b_stride)));
  }
  for (Index k = head; k < task.depth; k += lanes) {
    EFAKIT_UNROLL
    for (int i = 0; i < Tall; ++i) left[i] = simd::ploadu<Lanes>(a + k + (i * task.a_stride));
    EFAKIT_UNROLL
    for (int j = 0; j < Wide; ++j) {
      const auto right = simd::load_once<Lanes>(b + k + (j * task.b_stride));
      EFAKIT_UNROLL
      for (int i = 0; i < Tall; ++i) sums[j][i] = simd::pmadd(left[i], right, sums[j][i]);
    }
  }
  const Into into = task.into;
  const Index stride = task.out_stride;
  double* out = task.out;
  EFAKIT_UNROLL
  for (int j = 0; j < Wide; ++j, out += stride) {
    EFAKIT_UNROLL
    for (int i = 0; i < Tall; ++i) {
      const double sum = simd::predux(sums[j][i]);
      out[i] = into == Into::assign ? sum : combined(out + i, sum, into);
    }
  }
}

using Kernel = void (*)(const Operands&, Index last);

template <class Lanes, bool Inner, std::size_t... Shape>
constexpr std::array<Kernel, sizeof...(Shape)> kernel_table(std::index_sequence<Shape...> /*shapes*/) {
  if constexpr (Inner) {
    return {by_inner_products<Lanes, (Shape / wide) + 1, (Shape % wide) + 1>...};
  } else {
    return {by_columns<Lanes, (Shape / wide) + 1, (Shape % wide) + 1>...};
  }
}

template <class Lanes, bool Inner>
Kernel kernel(Index height, Index columns) {
  static constexpr auto table = kernel_table<Lanes, Inner>(std::make_index_sequence<tall * wide>());
  return table[static_cast<std::size_t>(((height - 1) * wide) + columns - 1)];
}

}  // namespace efakit::tiles
