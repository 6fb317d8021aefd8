#include "kernels/streamed.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#include "kernels/products.hpp"
#include "kernels/tiles.hpp"

namespace efakit {
namespace {

using simd::Packet;
using Tile = tiles::Shape<simd::width, false>;

// The height of the next tile when `left` rows remain, such that the last has no less than `unit`.
Index tile_height(Index left, Index unit) {
  const Index full = Tile::tall * unit;
  if (left <= full) return left;
  return left <= full + unit ? full - unit : full;
}

// Adds A'A if `Inner`, or else A A'. The requests for the next block are spread evenly over the work.
template <bool Inner>
void add_lower(const In& a, Out& sum, Prefetcher& next) {
  constexpr Index unit = Inner ? 1 : simd::width;
  constexpr Index tall = tiles::Shape<simd::width, Inner>::tall;
  constexpr Index wide = tiles::Shape<simd::width, Inner>::wide;
  const Index order = sum.rows();
  const Index stride = a.outerStride();
  const Index across = Inner ? stride : 1;
  const double lines_per_element =
      2 * static_cast<double>(next.n_lines()) / static_cast<double>(order * (order + 1));
  tiles::Operands tile{.a = nullptr,
                       .b = nullptr,
                       .out = nullptr,
                       .a_stride = stride,
                       .b_step = Inner ? 1 : stride,
                       .b_stride = across,
                       .out_stride = sum.outerStride(),
                       .depth = Inner ? a.rows() : a.cols(),
                       .into = Into::add};
  const Index n_steps = Inner ? (tile.depth + simd::width - 1) / simd::width : tile.depth;
  // The ragged columns come first, so that the rest of the triangle is whole packets.
  const Index ragged = ((order - 1) % wide) + 1;
  for (Index j = 0, cols = ragged; j < order; j += cols, cols = wide) {
    tile.b = a.data() + (j * across);
    for (Index i = std::min(j, order - unit), height = 0; i < order; i += height) {
      height = Inner ? std::min(tall, order - i) : tile_height(order - i, unit);
      tile.a = a.data() + (i * across);
      tile.out = &sum(i, j);
      const Index n_lines = 1 + static_cast<Index>(lines_per_element * static_cast<double>(height * cols));
      const Index lines_within = std::min(n_lines, n_steps);
      next.advance(n_lines - lines_within);
      const auto bytes = next.take(lines_within);
      tile.next = bytes.empty() ? reinterpret_cast<const char*>(a.data()) : bytes.data();
      tile.next_step = std::ssize(bytes) / std::max<Index>(n_steps, 1);
      tiles::kernel<Packet, Inner, true>((height + unit - 1) / unit, cols)(tile, height - unit);
    }
  }
}

bool is_streamed(const In& a, const Out& sum) {
  return a.rows() >= simd::width && sum.rows() <= largest_streamed_order;
}

// The block's values are broadcast one by one, so neither its layout nor its alignment matters.
template <Index Tall, Index Wide>
void thin_tile(const double* thin, Index thin_stride, const StridedBlock& block, Index col, double* out,
               Index out_stride) {
  const Index down = block.row_stride;
  const Index across = block.col_stride;
  const Index ahead = block.ahead;
  const double* values = block.values + (col * across);
  Packet sums[Wide][Tall];
  EFAKIT_UNROLL
  for (Index j = 0; j < Wide; ++j) {
    EFAKIT_UNROLL
    for (Index i = 0; i < Tall; ++i)
      sums[j][i] = simd::ploadu<Packet>(out + (i * simd::width) + (j * out_stride));
  }
  for (Index k = block.rows; k > 0; --k, thin += thin_stride, values += down) {
    prefetch(values + ahead + ((k & (Wide - 1)) * across));
    Packet column[Tall];
    EFAKIT_UNROLL
    for (Index i = 0; i < Tall; ++i) column[i] = simd::ploadu<Packet>(thin + (i * simd::width));
    EFAKIT_UNROLL
    for (Index j = 0; j < Wide; ++j) {
      const auto value = simd::pset1<Packet>(values[j * across]);
      EFAKIT_UNROLL
      for (Index i = 0; i < Tall; ++i) sums[j][i] = simd::pmadd(column[i], value, sums[j][i]);
    }
  }
  EFAKIT_UNROLL
  for (Index j = 0; j < Wide; ++j) {
    EFAKIT_UNROLL
    for (Index i = 0; i < Tall; ++i) simd::pstoreu(out + (i * simd::width) + (j * out_stride), sums[j][i]);
  }
}

template <Index Tall>
void thin_strip(const In& thin, const StridedBlock& block, Index row, Out& out) {
  const double* const top = thin.data() + row;
  Index j = 0;
  const auto cover = [&]<Index Wide>(std::integral_constant<Index, Wide>) {
    for (; j + Wide <= block.cols; j += Wide) {
      thin_tile<Tall, Wide>(top, thin.outerStride(), block, j, &out(row, j), out.outerStride());
    }
  };
  cover(std::integral_constant<Index, Tile::wide>());
  cover(std::integral_constant<Index, Tile::wide / 2>());
  cover(std::integral_constant<Index, 1>());
}

}  // namespace

void add_cross_lower(In a, Out sum, Prefetcher next) {
  is_streamed(a, sum) ? add_lower<true>(a, sum, next) : cross_lower(a, sum, Into::add);
}

void add_outer_lower(In a, Out sum, Prefetcher next) {
  is_streamed(a, sum) ? add_lower<false>(a, sum, next) : outer_lower(a, sum, Into::add);
}

void add_thin_product(In thin, const StridedBlock& block, Out out) {
  constexpr std::array strips{thin_strip<1>, thin_strip<2>, thin_strip<3>};
  for (Index row = 0, height = 0; row < thin.rows(); row += height) {
    height = tile_height(thin.rows() - row, simd::width);
    strips.data()[(height / simd::width) - 1](thin, block, row, out);
  }
}

}  // namespace efakit
