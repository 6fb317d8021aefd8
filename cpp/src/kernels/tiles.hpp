// Register tiles for products. Factor analysis multiplies thin and tiny matrices, for which the
// packing in a general matrix product costs more than the arithmetic; these read operands in place.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "kernels/packet.hpp"
#include "kernels/prefetch.hpp"
#include "kernels/views.hpp"

namespace efakit::tiles {

template <class Lanes>
inline constexpr Index lane_count = sizeof(Lanes) / sizeof(double);

/// The largest tile, of inner products or of sums of columns. 3 x 4 accumulators and their operands fill 16
/// vector registers. AVX-512 has 32, and there 8 columns keep the tiles of a triangle on whole cache lines.
template <Index Width, bool Inner>
struct Shape {
  static constexpr bool has_32_registers = Width == 8;
  static constexpr Index tall = has_32_registers && Inner ? 6 : 3;
  static constexpr Index wide = has_32_registers && !Inner ? 8 : 4;
};

/// For operands that are shorter than a packet.
#ifdef EIGEN_VECTORIZE_AVX512
using Short = Eigen::internal::Packet4d;
#else
using Short = double;
#endif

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
  /// A tile that fetches ahead asks, at step k, for the cache line at next + k * next_step. Between the
  /// multiplications that is free, whereas a burst of requests waits for the memory.
  const char* next = nullptr;
  Index next_step = 0;
};

template <class Lanes>
EIGEN_ALWAYS_INLINE Lanes combined(const double* old, const Lanes& product, Into into) {
  const auto before = simd::ploadu<Lanes>(old);
  return into == Into::add ? simd::padd(before, product) : simd::psub(before, product);
}

/// out = A B on `Tall` packets of rows and `Wide` columns. The last packet starts at row `last`: it
/// may overlap the one before, which is how a ragged edge is covered without masks.
template <class Lanes, int Tall, int Wide, bool Fetches>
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
  const char* next = task.next;
  for (Index k = 0; k < task.depth; ++k, a += task.a_stride, b += task.b_step, next += task.next_step) {
    if constexpr (Fetches) prefetch(next);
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

/// Puts the sum over the lanes of each packet into consecutive elements.
template <class Lanes, int Tall>
EIGEN_ALWAYS_INLINE void put_totals(const Lanes (&sums)[Tall], double* out, Into into) {
#ifdef EIGEN_VECTORIZE_AVX512
  // Packets that are summed together share their shuffles, which are most of the time of a short product.
  if constexpr (lane_count<Lanes> == 8 && Tall > 1) {
    const auto pairs = [](Lanes a, Lanes b) {
      const Lanes both = _mm512_add_pd(_mm512_unpacklo_pd(a, b), _mm512_unpackhi_pd(a, b));
      return _mm256_add_pd(_mm512_castpd512_pd256(both), _mm512_extractf64x4_pd(both, 1));
    };
    const auto put_two = [into](__m256d halves, double* two) {
      const __m128d totals = _mm_add_pd(_mm256_castpd256_pd128(halves), _mm256_extractf128_pd(halves, 1));
      simd::pstoreu(two, into == Into::assign ? totals : combined(two, totals, into));
    };
    EFAKIT_UNROLL
    for (int i = 0; i + 1 < Tall; i += 2) put_two(pairs(sums[i], sums[i + 1]), out + i);
    if constexpr (Tall % 2 == 1) put_totals<Lanes, 1>({sums[Tall - 1]}, out + Tall - 1, into);
    return;
  }
#endif
  EFAKIT_UNROLL
  for (int i = 0; i < Tall; ++i) {
    const double sum = simd::predux(sums[i]);
    out[i] = into == Into::assign ? sum : combined(out + i, sum, into);
  }
}

/// out = A'B on `Tall` columns of A and `Wide` of B, as inner products of at least one packet.
template <class Lanes, int Tall, int Wide, bool Fetches>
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
  const char* next = task.next;
  if constexpr (Fetches) prefetch(next);
  for (Index k = head; k < task.depth; k += lanes) {
    if constexpr (Fetches) prefetch(next += task.next_step);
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
  for (int j = 0; j < Wide; ++j, out += stride) put_totals<Lanes, Tall>(sums[j], out, into);
}

using Kernel = void (*)(const Operands&, Index last);

template <class Lanes, bool Inner, bool Fetches, std::size_t... Place>
constexpr std::array<Kernel, sizeof...(Place)> kernel_table(std::index_sequence<Place...> /*places*/) {
  constexpr Index wide = Shape<lane_count<Lanes>, Inner>::wide;
  if constexpr (Inner) {
    return {by_inner_products<Lanes, (Place / wide) + 1, (Place % wide) + 1, Fetches>...};
  } else {
    return {by_columns<Lanes, (Place / wide) + 1, (Place % wide) + 1, Fetches>...};
  }
}

template <class Lanes, bool Inner, bool Fetches = false>
Kernel kernel(Index height, Index columns) {
  constexpr Index wide = Shape<lane_count<Lanes>, Inner>::wide;
  static constexpr auto table = kernel_table<Lanes, Inner, Fetches>(
      std::make_index_sequence<Shape<lane_count<Lanes>, Inner>::tall * wide>());
  return table[static_cast<std::size_t>(((height - 1) * wide) + columns - 1)];
}

}  // namespace efakit::tiles
