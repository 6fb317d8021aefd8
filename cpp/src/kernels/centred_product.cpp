#include "kernels/centred_product.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/tiles.hpp"

namespace efakit {
namespace {

using CentredTile = void (*)(const CentredProduct&, Index row, Index col, Into into);

/// Inner products of `Rows` rows with `Cols` columns of W. p is at least one packet.
template <class Lanes, int Rows, int Cols>
void row_tile(const CentredProduct& task, Index row, Index col, Into into) {
  constexpr Index lanes = tiles::lane_count<Lanes>;
  static constexpr double zeros_then_ones[] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
  const double* const values = task.values + (row * task.stride);
  const double* const weights = task.weights + (col * task.weight_stride);
  Lanes sums[Rows][Cols];
  const auto step = [&](Index j, const auto& combine) {
    const auto centre = simd::ploadu<Lanes>(task.centres + j);
    Lanes weight[Cols];
    EFAKIT_UNROLL
    for (int k = 0; k < Cols; ++k) weight[k] = simd::ploadu<Lanes>(weights + j + (k * task.weight_stride));
    EFAKIT_UNROLL
    for (int i = 0; i < Rows; ++i) {
      const Lanes centred = simd::psub(simd::ploadu<Lanes>(values + j + (i * task.stride)), centre);
      EFAKIT_UNROLL
      for (int k = 0; k < Cols; ++k) combine(sums[i][k], centred, weight[k]);
    }
  };
  // The last packet takes the ragged part. Its lanes that the loop reads too are masked out.
  const Index whole = (task.p - 1) / lanes * lanes;
  const auto mask = simd::ploadu<Lanes>(zeros_then_ones + 8 - lanes + (task.p - whole));
  step(task.p - lanes,
       [&](Lanes& sum, const Lanes& x, const Lanes& w) { sum = simd::pmul(simd::pmul(x, mask), w); });
  for (Index j = 0; j < whole; j += lanes)
    step(j, [](Lanes& sum, const Lanes& x, const Lanes& w) { sum = simd::pmadd(x, w, sum); });
  const Index m = task.m;
  double* const out = task.out + (row * m) + col;
  EFAKIT_UNROLL
  for (int i = 0; i < Rows; ++i) tiles::put_totals<Lanes, Cols>(sums[i], out + (i * m), into);
}

/// Sums of columns, for `Packets` packets of rows and `Cols` columns of W.
template <int Packets, int Cols>
void column_tile(const CentredProduct& task, Index row, Index col, Into /*into*/) {
  using simd::Packet;
  constexpr Index height = Packets * simd::width;
  const double* const weights = task.weights + (col * task.weight_stride);
  // There are more columns than the processor follows by itself.
  const Index ahead = row + (3 * height) <= task.n ? 2 * height : 0;
  Packet sums[Cols][Packets];
  EFAKIT_UNROLL
  for (int k = 0; k < Cols; ++k) {
    EFAKIT_UNROLL
    for (int i = 0; i < Packets; ++i) sums[k][i] = simd::pset1<Packet>(0.0);
  }
  for (Index j = 0; j < task.p; ++j) {
    const double* const values = task.values + row + (j * task.stride);
    const auto centre = simd::pset1<Packet>(task.centres[j]);
    Packet centred[Packets];
    EFAKIT_UNROLL
    for (int i = 0; i < Packets; ++i) {
      if (i * simd::width % 8 == 0) prefetch(values + ahead + (i * simd::width));
      centred[i] = simd::psub(simd::ploadu<Packet>(values + (i * simd::width)), centre);
    }
    EFAKIT_UNROLL
    for (int k = 0; k < Cols; ++k) {
      const auto weight = simd::pset1<Packet>(weights[j + (k * task.weight_stride)]);
      EFAKIT_UNROLL
      for (int i = 0; i < Packets; ++i) sums[k][i] = simd::pmadd(centred[i], weight, sums[k][i]);
    }
  }
  alignas(64) double found[Cols][height];
  EFAKIT_UNROLL
  for (int k = 0; k < Cols; ++k) {
    EFAKIT_UNROLL
    for (int i = 0; i < Packets; ++i) simd::pstoreu(&found[k][i * simd::width], sums[k][i]);
  }
  for (Index i = 0; i < height; ++i) {
    EFAKIT_UNROLL
    for (int k = 0; k < Cols; ++k) task.out[((row + i) * task.m) + col + k] = found[k][i];
  }
}

// The sums, a row of W and a packet of X fill 16 registers, or the 32 of AVX-512.
constexpr int most_rows = simd::width == 8 ? 4 : 2;
constexpr int most_cols = simd::width == 8 ? 6 : 4;
constexpr int most_packets = simd::width == 8 ? 3 : 2;

template <class Lanes, int Rows, int... Less>
constexpr std::array<CentredTile, most_cols> row_tiles(std::integer_sequence<int, Less...> /*cols*/) {
  return {row_tile<Lanes, Rows, Less + 1>...};
}

template <int Packets, int... Less>
constexpr std::array<CentredTile, most_cols> column_tiles(std::integer_sequence<int, Less...> /*cols*/) {
  return {column_tile<Packets, Less + 1>...};
}

constexpr auto each_width = std::make_integer_sequence<int, most_cols>();

EIGEN_ALWAYS_INLINE void across(const std::array<CentredTile, most_cols>& by_width,
                                const CentredProduct& task, Index row, Into into) {
  for (Index col = 0; col < task.m; col += most_cols)
    by_width[static_cast<std::size_t>(std::min<Index>(most_cols, task.m - col) - 1)](task, row, col, into);
}

}  // namespace

void multiply_by_rows(const CentredProduct& product, Into into) {
  static constexpr auto several = row_tiles<simd::Packet, most_rows>(each_width);
  static constexpr auto single = row_tiles<simd::Packet, 1>(each_width);
  static constexpr auto shorter = row_tiles<double, 1>(each_width);
  const bool fills_packet = product.p >= simd::width;
  Index row = 0;
  for (; fills_packet && row + most_rows <= product.n; row += most_rows) across(several, product, row, into);
  for (; row < product.n; ++row) across(fills_packet ? single : shorter, product, row, into);
}

void multiply_by_columns(const CentredProduct& product) {
  static constexpr auto tall = column_tiles<most_packets>(each_width);
  static constexpr auto low = column_tiles<1>(each_width);
  constexpr Index height = most_packets * simd::width;
  Index row = 0;
  for (; row + height <= product.n; row += height) across(tall, product, row, Into::assign);
  // The last packet may overlap the one before.
  for (; row < product.n; row += simd::width)
    across(low, product, std::min(row, product.n - simd::width), Into::assign);
}

}  // namespace efakit
