// Cuts a product into blocks that fit the caches, and those into register tiles (Goto and van de Geijn
// 2008). `Inner` is true for A'B, whose tiles are inner products, and false for A B and A B', whose tiles
// are sums of columns. The cuts depend on the sizes alone, so the number of threads changes no bit.
#include "kernels/products.hpp"

#include <algorithm>
#include <limits>

#include "kernels/tiles.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

using simd::Packet;
using tiles::Operands;

// With packets of four, a tile of A over `depth` takes 12 or 18 kB of a first-level cache of 32 kB, and a
// panel of B at most 256 kB of the second level. Bands are whole tiles: their heights are multiples of 12.
template <bool Inner>
struct Blocking {
  static constexpr Index depth = Inner ? 512 : 192;
  static constexpr Index rows = 384;
  static constexpr Index cols = Inner ? 64 : 144;
};
// Fewer multiplications than this take less time than starting a thread does (see Crew).
constexpr Index least_shared_volume = 250'000;
// A reach that leaves no element out, and to which a size can still be added.
constexpr Index no_diagonal = std::numeric_limits<Index>::max() / 2;
// An operand whose steps are longer than this many doubles wastes the cache, and is copied to consecutive
// memory if at least four tiles will then read the copy.
constexpr Index longest_unpacked_stride = 64;
constexpr Index least_cols_to_pack = 4 * tiles::wide;
constexpr Index least_rows_to_pack = 48;

/// Element (i, j) of the result is wanted if j <= i + reach.
struct Extent {
  Index rows;
  Index cols;
  Index reach;
};

template <class Lanes>
void sweep_by_columns(const Operands& block, const Extent& extent) {
  constexpr Index lanes = tiles::lane_count<Lanes>;
  constexpr Index full = tiles::tall * lanes;
  alignas(64) double packed[full * Blocking<false>::depth];
  const bool pack = extent.cols >= least_cols_to_pack && block.a_stride > longest_unpacked_stride;
  Operands tile = block;
  for (Index i = 0, height = 0; i < extent.rows; i += height) {
    const Index left = extent.rows - i;
    // Never leave less than one packet for the last tile.
    height = left <= full ? left : (left < full + lanes ? full - lanes : full);
    const Index n_cols = std::min(extent.cols, i + height + extent.reach);
    const double* a = block.a + i;
    tile.a_stride = block.a_stride;
    if (pack && height == full && n_cols > 0) {
      for (Index k = 0; k < block.depth; ++k) {
        for (Index row = 0; row < full; row += lanes) {
          simd::pstoreu(packed + (k * full) + row, simd::ploadu<Lanes>(a + (k * block.a_stride) + row));
        }
      }
      a = packed;
      tile.a_stride = full;
    }
    for (Index j = 0; j < n_cols; j += tiles::wide) {
      const Index skipped = std::clamp<Index>(j - i - extent.reach, 0, height - lanes);
      tile.a = a + skipped;
      tile.b = block.b + (j * block.b_stride);
      tile.out = block.out + i + skipped + (j * block.out_stride);
      const Index packets = (height - skipped + lanes - 1) / lanes;
      tiles::kernel<Lanes, false>(packets, std::min(tiles::wide, n_cols - j))(tile, height - skipped - lanes);
    }
  }
}

template <class Lanes>
void sweep_by_inner_products(const Operands& block, const Extent& extent) {
  Operands tile = block;
  for (Index i = 0; i < extent.rows; i += tiles::tall) {
    const Index height = std::min(tiles::tall, extent.rows - i);
    const Index n_cols = std::min(extent.cols, i + height + extent.reach);
    tile.a = block.a + (i * block.a_stride);
    for (Index j = 0; j < n_cols; j += tiles::wide) {
      tile.b = block.b + (j * block.b_stride);
      tile.out = block.out + i + (j * block.out_stride);
      tiles::kernel<Lanes, true>(height, std::min(tiles::wide, n_cols - j))(tile, 0);
    }
  }
}

template <bool Inner>
void sweep(const Operands& block, const Extent& extent) {
  if constexpr (Inner) {
    if (block.depth >= simd::width) return sweep_by_inner_products<Packet>(block, extent);
    sweep_by_inner_products<double>(block, extent);
  } else {
    if (extent.rows >= simd::width) return sweep_by_columns<Packet>(block, extent);
    sweep_by_columns<double>(block, extent);
  }
}

/// One panel of the result, summed over the depth in a fixed order.
template <bool Inner>
void panel(const Operands& whole, const Extent& extent, Index row, Index height, Index col) {
  using Block = Blocking<Inner>;
  const Extent part{std::min(height, extent.rows - row), std::min(Block::cols, extent.cols - col),
                    extent.reach + row - col};
  if (part.rows + part.reach <= 0) return;
  const bool pack = whole.b_step > longest_unpacked_stride && part.rows >= least_rows_to_pack;
  MatrixXd packed(pack ? Block::depth : 0, part.cols);
  for (Index k = 0; k < whole.depth; k += Block::depth) {
    Operands block = whole;
    block.depth = std::min(Block::depth, whole.depth - k);
    block.a += Inner ? k + (row * whole.a_stride) : row + (k * whole.a_stride);
    block.b += (k * whole.b_step) + (col * whole.b_stride);
    block.out += row + (col * whole.out_stride);
    if (k > 0 && whole.into == Into::assign) block.into = Into::add;
    if (pack) {
      packed.topRows(block.depth) = In(block.b, part.cols, block.depth, whole.b_step).transpose();
      block.b = packed.data();
      block.b_step = 1;
      block.b_stride = Block::depth;
    }
    sweep<Inner>(block, part);
  }
}

template <bool Inner>
void large_product(const Operands& whole, const Extent& extent) {
  using Block = Blocking<Inner>;
  const Index across = (extent.cols + Block::cols - 1) / Block::cols;
  // Panels of equal height, and enough of them for threads to share evenly.
  const Index n_bands = (extent.rows + Block::rows - 1) / Block::rows;
  const Index wanted =
      std::max(n_bands, across < 4 ? std::clamp<Index>(extent.rows / least_rows_to_pack, 1, 4) : 1);
  const Index height = std::max<Index>(((extent.rows + (12 * wanted) - 1) / (12 * wanted)) * 12, 12);
  const Index down = (extent.rows + height - 1) / height;
  const double flops = 2 * static_cast<double>(extent.rows * extent.cols) * static_cast<double>(whole.depth);
  parallel_for(down * across, worker_count(down * across, flops), [&](Index item, int /*worker*/) {
    panel<Inner>(whole, extent, (item % down) * height, height, (item / down) * Block::cols);
  });
}

template <bool Inner>
EIGEN_ALWAYS_INLINE void product(const In& a, const In& b, bool transpose_b, Out& out, Into into,
                                 Index reach) {
  using Block = Blocking<Inner>;
  const Operands whole{.a = a.data(),
                       .b = b.data(),
                       .out = out.data(),
                       .a_stride = a.outerStride(),
                       .b_step = transpose_b ? b.outerStride() : 1,
                       .b_stride = transpose_b ? 1 : b.outerStride(),
                       .out_stride = out.outerStride(),
                       .depth = Inner ? a.rows() : a.cols(),
                       .into = into};
  const Extent extent{out.rows(), out.cols(), reach};
  eigen_assert(extent.rows == (Inner ? a.cols() : a.rows()));
  eigen_assert(extent.cols == (transpose_b ? b.rows() : b.cols()));
  eigen_assert(whole.depth == (transpose_b ? b.cols() : b.rows()));
  constexpr Index lanes = Inner ? 1 : simd::width;
  const bool is_one_tile = extent.rows >= lanes && extent.rows <= tiles::tall * lanes && extent.cols >= 1 &&
                           extent.cols <= tiles::wide && whole.depth >= (Inner ? simd::width : 1);
  if (is_one_tile) {
    tiles::kernel<Packet, Inner>((extent.rows + lanes - 1) / lanes, extent.cols)(whole, extent.rows - lanes);
  } else if (whole.depth == 0) {
    if (into == Into::assign) out.setZero();
  } else if (whole.depth <= Block::depth && extent.rows <= Block::rows && extent.cols <= Block::cols &&
             extent.rows * extent.cols * whole.depth < least_shared_volume) {
    sweep<Inner>(whole, extent);
  } else {
    large_product<Inner>(whole, extent);
  }
}

}  // namespace

void multiply(In a, In b, Out out, Into into) { product<false>(a, b, false, out, into, no_diagonal); }
void cross(In a, In b, Out out, Into into) { product<true>(a, b, false, out, into, no_diagonal); }
void outer(In a, In b, Out out, Into into) { product<false>(a, b, true, out, into, no_diagonal); }
void cross_lower(In a, Out out, Into into) { product<true>(a, a, false, out, into, 0); }
void outer_lower(In a, Out out, Into into) { product<false>(a, a, true, out, into, 0); }
void outer_lower(In a, In b, Out out, Into into) { product<false>(a, b, true, out, into, 0); }

}  // namespace efakit
