// Cuts a product into blocks that fit the caches, and those into register tiles (Goto and van de Geijn
// 2008). `Inner` is true for A'B, whose tiles are inner products, and false for A B and A B', whose tiles
// are sums of columns. The cuts depend on the sizes alone, so the number of threads changes no bit.
#include "kernels/products.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "kernels/streamed.hpp"
#include "kernels/tiles.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

using simd::Packet;
using tiles::Operands;

// With packets of four, a tile of A over `depth` takes 12 or 18 kB of a first-level cache of 32 kB, and a
// panel of B at most 256 kB of the second level. Under AVX-512 they take 24 or 36 kB, and 384 kB: most of
// those processors have caches of 48 kB and 1 MB.
template <bool Inner>
struct Blocking {
  static constexpr bool is_avx512 = simd::width == 8;
  static constexpr Index depth = Inner ? 512 : 192;
  static constexpr Index rows = 384;
  static constexpr Index cols = is_avx512 ? (Inner ? 96 : 240) : (Inner ? 64 : 144);
  /// Bands are whole tiles.
  static constexpr Index band_unit = is_avx512 ? 24 : 12;
};
// Fewer multiplications than this take less time than starting a thread does (see Crew).
constexpr Index least_shared_volume = 250'000;
// A reach that leaves no element out, and to which a size can still be added.
constexpr Index no_diagonal = std::numeric_limits<Index>::max() / 2;
// An operand whose steps are longer than this many doubles wastes the cache, and is copied to consecutive
// memory if at least four tiles will then read the copy.
constexpr Index longest_unpacked_stride = 64;
constexpr Index least_cols_to_pack = 4 * tiles::Shape<simd::width, false>::wide;
constexpr Index least_rows_to_pack = 48;

/// Element (i, j) of the result is wanted if j <= i + reach.
struct Extent {
  Index rows;
  Index cols;
  Index reach;
  /// The tiles from column j on read B from this many times j elements on.
  Index b_spacing;
};

template <class Lanes>
void sweep_by_columns(const Operands& block, const Extent& extent) {
  constexpr Index lanes = tiles::lane_count<Lanes>;
  constexpr Index full = tiles::Shape<tiles::lane_count<Lanes>, false>::tall * lanes;
  constexpr Index wide = tiles::Shape<tiles::lane_count<Lanes>, false>::wide;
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
    for (Index j = 0; j < n_cols; j += wide) {
      const Index skipped = std::clamp<Index>(j - i - extent.reach, 0, height - lanes);
      tile.a = a + skipped;
      tile.b = block.b + (j * extent.b_spacing);
      tile.out = block.out + i + skipped + (j * block.out_stride);
      const Index packets = (height - skipped + lanes - 1) / lanes;
      tiles::kernel<Lanes, false>(packets, std::min(wide, n_cols - j))(tile, height - skipped - lanes);
    }
  }
}

template <class Lanes>
void sweep_by_inner_products(const Operands& block, const Extent& extent) {
  constexpr Index tall = tiles::Shape<tiles::lane_count<Lanes>, true>::tall;
  constexpr Index wide = tiles::Shape<tiles::lane_count<Lanes>, true>::wide;
  Operands tile = block;
  for (Index i = 0; i < extent.rows; i += tall) {
    const Index height = std::min(tall, extent.rows - i);
    const Index n_cols = std::min(extent.cols, i + height + extent.reach);
    tile.a = block.a + (i * block.a_stride);
    for (Index j = 0; j < n_cols; j += wide) {
      tile.b = block.b + (j * extent.b_spacing);
      tile.out = block.out + i + (j * block.out_stride);
      tiles::kernel<Lanes, true>(height, std::min(wide, n_cols - j))(tile, 0);
    }
  }
}

template <bool Inner>
void sweep(const Operands& block, const Extent& extent) {
  constexpr Index short_lanes = sizeof(tiles::Short) / sizeof(double);
  if constexpr (Inner) {
    if (block.depth >= simd::width) return sweep_by_inner_products<Packet>(block, extent);
    if (block.depth >= short_lanes) return sweep_by_inner_products<tiles::Short>(block, extent);
    sweep_by_inner_products<double>(block, extent);
  } else {
    if (extent.rows >= simd::width) return sweep_by_columns<Packet>(block, extent);
    if (extent.rows >= short_lanes) return sweep_by_columns<tiles::Short>(block, extent);
    sweep_by_columns<double>(block, extent);
  }
}

/// Copies the B of an A B' so that each tile finds its columns together, step after step.
void pack_by_tiles(Operands& block, Extent& extent, double* packed) {
  constexpr Index wide = tiles::Shape<simd::width, false>::wide;
  const Index whole = extent.cols / wide * wide;
  const Index depth = block.depth;
  for (Index k = 0; k < depth; ++k) {
    const double* const from = block.b + (k * block.b_step);
    double* const to = packed + (k * wide);
    for (Index j = 0; j < whole; j += wide) std::memcpy(to + (j * depth), from + j, wide * sizeof(double));
    for (Index j = whole; j < extent.cols; ++j) to[(whole * depth) + j - whole] = from[j];
  }
  block.b = packed;
  block.b_step = wide;
  extent.b_spacing = depth;
}

/// One panel of the result, summed over the depth in a fixed order.
template <bool Inner>
void panel(const Operands& whole, const Extent& extent, Index row, Index height, Index col) {
  using Block = Blocking<Inner>;
  Extent part{std::min(height, extent.rows - row), std::min(Block::cols, extent.cols - col),
              extent.reach + row - col, extent.b_spacing};
  if (part.rows + part.reach <= 0) return;
  const bool pack = whole.b_step > longest_unpacked_stride && part.rows >= least_rows_to_pack;
  MatrixXd packed(pack ? std::min(Block::depth, whole.depth) : 0,
                  part.cols + tiles::Shape<simd::width, false>::wide);
  for (Index k = 0; k < whole.depth; k += Block::depth) {
    Operands block = whole;
    block.depth = std::min(Block::depth, whole.depth - k);
    block.a += Inner ? k + (row * whole.a_stride) : row + (k * whole.a_stride);
    block.b += (k * whole.b_step) + (col * whole.b_stride);
    block.out += row + (col * whole.out_stride);
    if (k > 0 && whole.into == Into::assign) block.into = Into::add;
    if (pack) pack_by_tiles(block, part, packed.data());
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
  constexpr Index unit = Block::band_unit;
  const Index height = std::max<Index>((extent.rows + (unit * wanted) - 1) / (unit * wanted), 1) * unit;
  const Index down = (extent.rows + height - 1) / height;
  const double flops = 2 * static_cast<double>(extent.rows * extent.cols) * static_cast<double>(whole.depth);
  parallel_for(down * across, worker_count(down * across, flops), [&](Index item, int /*worker*/) {
    panel<Inner>(whole, extent, (item % down) * height, height, (item / down) * Block::cols);
  });
}

/// False if the product is not one tile.
template <class Lanes, bool Inner>
EIGEN_ALWAYS_INLINE bool as_one_tile(const Operands& whole, const Extent& extent) {
  constexpr Index width = tiles::lane_count<Lanes>;
  constexpr Index unit = Inner ? 1 : width;
  using Tile = tiles::Shape<width, Inner>;
  const bool fits = extent.rows >= unit && extent.rows <= Tile::tall * unit && extent.cols >= 1 &&
                    extent.cols <= Tile::wide && whole.depth >= (Inner ? width : 1);
  if (fits)
    tiles::kernel<Lanes, Inner>((extent.rows + unit - 1) / unit, extent.cols)(whole, extent.rows - unit);
  return fits;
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
  const Extent extent{out.rows(), out.cols(), reach, whole.b_stride};
  eigen_assert(extent.rows == (Inner ? a.cols() : a.rows()));
  eigen_assert(extent.cols == (transpose_b ? b.rows() : b.cols()));
  eigen_assert(whole.depth == (transpose_b ? b.cols() : b.rows()));
  // Up to 12 values are whole packets of four more often than of eight, and overlapping stores stall the
  // loads that follow them.
  if (simd::width == 8 && (Inner ? whole.depth : extent.rows) <= 12 &&
      as_one_tile<tiles::Short, Inner>(whole, extent))
    return;
  if (as_one_tile<Packet, Inner>(whole, extent)) return;
  if (whole.depth == 0) {
    if (into == Into::assign) out.setZero();
  } else if (whole.depth <= Block::depth && extent.rows <= Block::rows && extent.cols <= Block::cols &&
             extent.rows * extent.cols * whole.depth < least_shared_volume) {
    sweep<Inner>(whole, extent);
  } else {
    large_product<Inner>(whole, extent);
  }
}

/// Whether A'B is faster by broadcasting the values of A, which then pass through the caches only once and
/// are fetched ahead. Under AVX-512 that took two thirds of the time for an A beyond the second-level cache.
/// B' is copied and padded, which needs A to be far wider than B, and B to fill most of a packet.
bool is_thin(const In& a, const In& b) {
  return simd::width == 8 && a.size() > (1 << 17) && a.rows() >= 256 && b.cols() >= 6 && b.cols() <= 48 &&
         a.cols() >= 8 * b.cols();
}

/// A'B as the transpose of B'A.
void thin_cross(const In& a, const In& b, Out& out, Into into) {
  // This much of B' stays in the second-level cache, and the sums of a panel in the first.
  constexpr Index depth = 2048;
  constexpr Index panel_cols = 96;
  MatrixXd thin(whole_packets(b.cols()), b.rows());
  thin.topRows(b.cols()) = b.transpose();
  thin.bottomRows(thin.rows() - b.cols()).setZero();
  const Index stride = a.outerStride();
  const Index n_panels = (a.cols() + panel_cols - 1) / panel_cols;
  const double flops = 2 * static_cast<double>(a.size()) * static_cast<double>(b.cols());
  parallel_for(n_panels, worker_count(n_panels, flops), [&](Index item, int /*worker*/) {
    const Index first = item * panel_cols;
    MatrixXd sums = MatrixXd::Zero(thin.rows(), std::min(panel_cols, a.cols() - first));
    for (Index k = 0; k < a.rows(); k += depth) {
      const StridedBlock block{.values = a.data() + k + (first * stride),
                               .rows = std::min(depth, a.rows() - k),
                               .cols = sums.cols(),
                               .row_stride = 1,
                               .col_stride = stride,
                               .ahead = tiles::Shape<simd::width, false>::wide * stride};
      add_thin_product(In(&thin(0, k), thin.rows(), block.rows, thin.rows()), block, sums);
    }
    const double sign = into == Into::subtract ? -1 : 1;
    for (Index j = 0; j < b.cols(); ++j) {
      double* const column = &out(first, j);
      for (Index i = 0; i < sums.cols(); ++i)
        column[i] = (into == Into::assign ? 0 : column[i]) + (sign * sums(j, i));
    }
  });
}

}  // namespace

void multiply(In a, In b, Out out, Into into) { product<false>(a, b, false, out, into, no_diagonal); }
void cross(In a, In b, Out out, Into into) {
  is_thin(a, b) ? thin_cross(a, b, out, into) : product<true>(a, b, false, out, into, no_diagonal);
}
void outer(In a, In b, Out out, Into into) { product<false>(a, b, true, out, into, no_diagonal); }
void cross_lower(In a, Out out, Into into) { product<true>(a, a, false, out, into, 0); }
void outer_lower(In a, Out out, Into into) { product<false>(a, a, true, out, into, 0); }
void outer_lower(In a, In b, Out out, Into into) { product<false>(a, b, true, out, into, 0); }

}  // namespace efakit
