#include "kernels/streamed.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#include "kernels/lanes.hpp"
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
  const auto add_tile = [&](Index i, Index height, Index j, Index cols) {
    tile.a = a.data() + (i * across);
    tile.b = a.data() + (j * across);
    tile.out = &sum(i, j);
    const Index n_lines = 1 + static_cast<Index>(lines_per_element * static_cast<double>(height * cols));
    const Index lines_within = std::min(n_lines, n_steps);
    next.advance(n_lines - lines_within);
    const auto bytes = next.take(lines_within);
    tile.next = bytes.empty() ? reinterpret_cast<const char*>(a.data()) : bytes.data();
    tile.next_step = std::ssize(bytes) / std::max<Index>(n_steps, 1);
    tiles::kernel<Packet, Inner, true>((height + unit - 1) / unit, cols)(tile, height - unit);
  };
  if constexpr (Inner && tall > wide) {
    // The tile's longer side stays in the first-level cache.
    for (Index i = 0, height = ((order - 1) % tall) + 1; i < order; i += height, height = tall) {
      for (Index j = 0; j < i + height; j += wide) add_tile(i, height, j, std::min(wide, i + height - j));
    }
  } else {
    // The ragged columns come first, so that the rest of the triangle is whole packets.
    for (Index j = 0, cols = ((order - 1) % wide) + 1; j < order; j += cols, cols = wide) {
      for (Index i = std::min(j, order - unit), height = 0; i < order; i += height) {
        height = Inner ? std::min(tall, order - i) : tile_height(order - i, unit);
        // A short tile takes the ragged rows, so that the packets of the others are aligned too.
        if (const Index odd = (order - i) % unit; odd > 0 && height < order - i) height = unit + odd;
        add_tile(i, height, j, cols);
      }
    }
  }
}

bool is_streamed(const In& a, const Out& sum) {
  return a.rows() >= simd::width && sum.rows() <= largest_streamed_order;
}

// The block's values are broadcast one by one, so neither its layout nor its alignment matters.
template <class T, Index Tall, Index Wide>
void thin_tile(const T* thin, Index thin_stride, const Strided<T>& block, Index col, T* out,
               Index out_stride) {
  using Vector = typename Lanes<T>::Packet;
  constexpr Index width = Lanes<T>::width;
  const Index down = block.row_stride;
  const Index across = block.col_stride;
  const Index ahead = block.ahead;
  const T* values = block.values + (col * across);
  Vector sums[Wide][Tall];
  EFAKIT_UNROLL
  for (Index j = 0; j < Wide; ++j) {
    EFAKIT_UNROLL
    for (Index i = 0; i < Tall; ++i) sums[j][i] = simd::ploadu<Vector>(out + (i * width) + (j * out_stride));
  }
  for (Index k = block.rows; k > 0; --k, thin += thin_stride, values += down) {
    prefetch(values + ahead + ((k & (Wide - 1)) * across));
    Vector column[Tall];
    EFAKIT_UNROLL
    for (Index i = 0; i < Tall; ++i) column[i] = simd::ploadu<Vector>(thin + (i * width));
    EFAKIT_UNROLL
    for (Index j = 0; j < Wide; ++j) {
      const auto value = simd::pset1<Vector>(values[j * across]);
      EFAKIT_UNROLL
      for (Index i = 0; i < Tall; ++i) sums[j][i] = simd::pmadd(column[i], value, sums[j][i]);
    }
  }
  EFAKIT_UNROLL
  for (Index j = 0; j < Wide; ++j) {
    EFAKIT_UNROLL
    for (Index i = 0; i < Tall; ++i) simd::pstoreu(out + (i * width) + (j * out_stride), sums[j][i]);
  }
}

template <class T, Index Tall>
void thin_strip(const Columns<const Eigen::MatrixX<T>>& thin, const Strided<T>& block, Index row,
                Columns<Eigen::MatrixX<T>>& out) {
  const T* const top = thin.data() + row;
  Index j = 0;
  const auto cover = [&]<Index Wide>(std::integral_constant<Index, Wide>) {
    for (; j + Wide <= block.cols; j += Wide) {
      thin_tile<T, Tall, Wide>(top, thin.outerStride(), block, j, &out(row, j), out.outerStride());
    }
  };
  cover(std::integral_constant<Index, Tile::wide>());
  cover(std::integral_constant<Index, Tile::wide / 2>());
  if constexpr (Tile::wide > 4) cover(std::integral_constant<Index, 2>());
  cover(std::integral_constant<Index, 1>());
}

template <class T>
void thin_product(const Columns<const Eigen::MatrixX<T>>& thin, const Strided<T>& block,
                  Columns<Eigen::MatrixX<T>>& out) {
  constexpr Index width = Lanes<T>::width;
  constexpr std::array strips{thin_strip<T, 1>, thin_strip<T, 2>, thin_strip<T, 3>};
  for (Index row = 0, height = 0; row < thin.rows(); row += height) {
    height = tile_height(thin.rows() - row, width);
    strips.data()[(height / width) - 1](thin, block, row, out);
  }
}

}  // namespace

void add_cross_lower(In a, Out sum, Prefetcher next) {
  is_streamed(a, sum) ? add_lower<true>(a, sum, next) : cross_lower(a, sum, Into::add);
}

void add_outer_lower(In a, Out sum, Prefetcher next) {
  is_streamed(a, sum) ? add_lower<false>(a, sum, next) : outer_lower(a, sum, Into::add);
}

void add_thin_product(In thin, const StridedBlock& block, Out out) { thin_product(thin, block, out); }

void add_thin_product(Columns<const Eigen::MatrixXf> thin, const Strided<float>& block,
                      Columns<Eigen::MatrixXf> out) {
  thin_product(thin, block, out);
}

}  // namespace efakit
