#include "correlation/pearson/thin_products.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "data/segments.hpp"
#include "kernels/streamed.hpp"

namespace efakit {
namespace {

// A tile is some lines of the data, rows or columns, whichever lie together in memory.
constexpr Index tile_lines = 48;
constexpr Index tile_length = 104;
// A panel of longer rows would leave the cache between its two products.
constexpr Index longest_fused_row = 5000;
// In standard deviations. Centring afterwards loses as many digits as this has.
constexpr double farthest_centre = 500;
constexpr double largest_scale = 1e100;

const double* readable_in_place(const ScaledData& z) {
  if (z.fill_gaps || !z.rows->positions.empty() || !z.rows->root_weights.empty()) return nullptr;
  // Lines that are a multiple of 2 kB apart compete for a few cache sets.
  if ((is_row_major(z.data) ? z.data.row_stride() : z.data.col_stride()) % 256 == 0) return nullptr;
  const double farthest = z.centre.cwiseProduct(z.scale).cwiseAbs().maxCoeff() * std::sqrt(z.rows->weight);
  if (farthest > farthest_centre || z.scale.maxCoeff() > largest_scale ||
      z.scale.minCoeff() < 1 / largest_scale) {
    return nullptr;
  }
  return z.data.visit([](const auto* values) -> const double* {
    if constexpr (std::is_same_v<decltype(values), const double*>) return values;
    return nullptr;
  });
}

}  // namespace

ThinProducts::ThinProducts(ScaledData z) : z_(std::move(z)), in_place_(readable_in_place(z_)) {}

double ThinProducts::flops(Index n_thin) const {
  return static_cast<double>(z_.n_rows()) * static_cast<double>(z_.n_cols()) *
         std::max(flops_per_read, 2 * static_cast<double>(n_thin));
}

// Calls use(tile, row, col), where the tile starts at that row and column of Z(rows, cols).
template <class Use>
void ThinProducts::for_each_tile(Span rows, Span cols, MatrixXd& buffer, const Use& use) const {
  const bool by_rows = is_row_major(z_.data);
  const DataView data = by_rows ? z_.data.transposed() : z_.data;
  const Span along = by_rows ? cols : rows;
  if (in_place_ == nullptr) buffer.resize(padded_length(tile_length), tile_lines);
  for_each_piece(by_rows ? rows : cols, tile_lines, [&](Span lines) {
    checkpoint();
    for_each_piece(along, tile_length, [&](Span part) {
      const auto [tile_rows, tile_cols] = by_rows ? std::pair(lines, part) : std::pair(part, lines);
      StridedBlock tile{buffer.data(), part.size, lines.size, 1, buffer.rows(), 0};
      if (in_place_ != nullptr) {
        const Index down = tile.row_stride = data.row_stride();
        const Index across = tile.col_stride = data.col_stride();
        const bool is_last = part.first + part.size == along.first + along.size;
        tile.values = in_place_ + (part.first * down) + (lines.first * across);
        tile.ahead = is_last ? (lines.size * across) + ((along.first - part.first) * down) : part.size * down;
      } else if (by_rows) {
        z_.pack_transposed(tile_rows, tile_cols, buffer);
      } else {
        z_.pack(tile_rows, tile_cols, buffer);
      }
      use(by_rows ? tile.transposed() : tile, tile_rows.first - rows.first, tile_cols.first - cols.first);
    });
  });
}

MatrixXd ThinProducts::weights_of(In block, Span cols) const {
  const Index k = block.cols();
  MatrixXd weights(whole_packets(k), cols.size + 1);
  weights.bottomRows(weights.rows() - k).setZero();
  weights.col(cols.size).setZero();
  for (Index j = 0; j < cols.size; ++j) {
    const double scale = in_place_ != nullptr ? z_.scale[cols.first + j] : 1;
    for (Index i = 0; i < k; ++i) weights(i, j) = scale * block(cols.first + j, i);
  }
  if (in_place_ == nullptr) return weights;
  const StridedBlock centre{z_.centre.data() + cols.first, cols.size, 1, 1, 0, 0};
  add_thin_product(weights.leftCols(cols.size), centre, weights.col(cols.size));
  return weights;
}

void ThinProducts::add_scores(const MatrixXd& weights, Span rows, Span cols, MatrixXd& buffer,
                              Out scores) const {
  scores.colwise() -= weights.col(cols.size);
  for_each_tile(rows, cols, buffer, [&](const StridedBlock& tile, Index row, Index col) {
    add_thin_product(weights.middleCols(col, tile.cols), tile.transposed(),
                     scores.middleCols(row, tile.rows));
  });
}

void ThinProducts::add_sums(In scores, Span rows, Span cols, MatrixXd& buffer, Out sums) const {
  sums.col(cols.size) += scores.rowwise().sum();
  for_each_tile(rows, cols, buffer, [&](const StridedBlock& tile, Index row, Index col) {
    add_thin_product(scores.middleCols(row, tile.rows), tile, sums.middleCols(col, tile.cols));
  });
}

void ThinProducts::write_sums(const MatrixXd& sums, Span cols, Out out) const {
  const bool raw = in_place_ != nullptr;
  for_each_piece(cols, 64, [&](Span piece) {
    for (Index i = 0; i < out.cols(); ++i) {
      const double total = sums(i, cols.size);
      for (Index j = piece.first; j < piece.first + piece.size; ++j) {
        const double sum = sums(i, j - cols.first);
        out(j, i) = raw ? (sum - (total * z_.centre[j])) * z_.scale[j] : sum;
      }
    }
  });
}

void ThinProducts::cross_scores(const MatrixXd& scores, Out out) const {
  for_each_segment(z_.n_cols(), flops(out.cols()), [&](Span cols) {
    MatrixXd buffer;
    MatrixXd sums = MatrixXd::Zero(scores.rows(), cols.size + 1);
    add_sums(scores, {.first = 0, .size = z_.n_rows()}, cols, buffer, sums);
    write_sums(sums, cols, out);
  });
}

void ThinProducts::cross(In block, Out out) const {
  if (block.cols() == 0) return;
  MatrixXd scores = MatrixXd::Zero(whole_packets(block.cols()), block.rows());
  scores.topRows(block.cols()) = block.transpose();
  cross_scores(scores, out);
}

void ThinProducts::gram_times(In block, Out out) const {
  if (block.cols() == 0) return;
  const Index height = whole_packets(block.cols());
  const Span all_rows{.first = 0, .size = z_.n_rows()};
  const Span all_cols{.first = 0, .size = z_.n_cols()};
  if (all_cols.size > longest_fused_row) {
    const auto add_segment = [&](Span cols, Out scores) {
      MatrixXd buffer;
      add_scores(weights_of(block, cols), all_rows, cols, buffer, scores);
    };
    cross_scores(sum_segments(all_cols.size, flops(height), height, all_rows.size, add_segment), out);
    return;
  }
  // One pass over memory: each panel of whole rows serves both products while it is in the cache.
  const MatrixXd weights = weights_of(block, all_cols);
  const auto add_segment = [&](Span segment, Out sums) {
    MatrixXd buffer;
    MatrixXd scores;
    for_each_piece(segment, is_row_major(z_.data) ? tile_lines : tile_length, [&](Span rows) {
      scores.setZero(height, rows.size);
      add_scores(weights, rows, all_cols, buffer, scores);
      add_sums(scores, rows, all_cols, buffer, sums);
    });
  };
  write_sums(sum_segments(all_rows.size, 2 * flops(height), height, all_cols.size + 1, add_segment), all_cols,
             out);
}

}  // namespace efakit
