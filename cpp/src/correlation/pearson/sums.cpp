#include "correlation/pearson/sums.hpp"

#include <algorithm>
#include <string>

#include "data/segments.hpp"
#include "kernels/gaps.hpp"
#include "kernels/streamed.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

// These sizes follow the caches, and change nothing but the speed and the order of the sums.

// 512 kB of doubles. Smaller data are likely to be in a cache already, and are not prefetched.
constexpr Index cached_values = 1 << 16;
// A piece of a column and its root weights fill a first-level cache of 32 kB.
constexpr Index longest_column_piece = 2048;
// The three sums of a piece of a row take 24 kB of it.
constexpr Index longest_row_piece = 1024;

void write_root_weights(const ScaledData& z, Span rows, double* out, Index stride) {
  for (Index k = 0; k < rows.size; ++k) out[k * stride] = z.rows->root_weight(rows.first + k);
}

/// Calls add(rows, next) for each block of rows, with a Prefetcher of the block after it.
template <class Add>
void for_each_block(const ScaledData& z, Span segment, Index block_rows, const Add& add) {
  const Index p = z.n_cols();
  const bool prefetches = z.n_rows() * p > cached_values;
  Index n_blocks = 0;
  for_each_piece(segment, block_rows, [&](Span rows) {
    // Reading the clock would show in the time of a narrow block.
    if (p >= 64 || ++n_blocks % 256 == 0) checkpoint();
    add(rows, prefetches ? Prefetcher(z.upcoming(following(rows), {.first = 0, .size = p})) : Prefetcher());
  });
}

/// The Gram matrix as a sum of outer products of rows, for data whose rows lie together.
void add_gram_by_rows(const ScaledData& z, Span segment, Out sum) {
  const Index p = z.n_cols();
  // 64 rows of 50 variables stay in the first-level cache, and of 1,000 in the second.
  MatrixXd memory(padded_length(p + 1), std::min<Index>(64, segment.size));
  // The product counts its packets from the last row, so that is the end to align.
  const Out buffer = memory.bottomRows(p + 1);
  for_each_block(z, segment, buffer.cols(), [&](Span rows, const Prefetcher& next) {
    z.pack_transposed(rows, {.first = 0, .size = p}, buffer);
    write_root_weights(z, rows, &memory(memory.rows() - 1, 0), memory.rows());
    add_outer_lower(buffer.leftCols(rows.size), sum, next);
  });
}

/// The Gram matrix as inner products of columns.
void add_gram_by_columns(const ScaledData& z, Span segment, Out sum) {
  const Index p = z.n_cols();
  // An inner product ends with a sum across its packet, so it should be long. 248 doubles are an odd
  // number of cache lines, and need no padding.
  const Index block_rows = std::min<Index>(248, segment.size);
  MatrixXd buffer(padded_length(block_rows), p + 1);
  for_each_block(z, segment, block_rows, [&](Span rows, const Prefetcher& next) {
    z.pack(rows, {.first = 0, .size = p}, buffer);
    write_root_weights(z, rows, &buffer(0, p), 1);
    add_cross_lower(buffer.topRows(rows.size), sum, next);
  });
}

// Both add each column's three sums to its row of `sums`, which has room for a last packet.
void add_by_rows(const ScaledData& z, Span segment, Span columns, Out sums) {
  // Eight rows share each load and store of the sums.
  constexpr Index block_rows = 8;
  MatrixXd buffer = MatrixXd::Zero(whole_packets(columns.size), block_rows);
  double roots[block_rows];
  // Whole rows follow one another in memory, and the processor fetches those ahead by itself.
  const bool prefetches = columns.size < z.n_cols();
  Index n_blocks = 0;
  for_each_piece(segment, block_rows, [&](Span rows) {
    if (++n_blocks % 1024 == 0) checkpoint();
    z.pack_transposed(rows, columns, buffer);
    write_root_weights(z, rows, roots, 1);
    const DataView next = prefetches ? z.upcoming(following(rows), columns) : DataView();
    add_gap_sums(buffer.leftCols(rows.size), roots, sums.middleRows(columns.first, buffer.rows()), next);
  });
}

void add_by_columns(const ScaledData& z, Span segment, Span columns, Out sums) {
  for_each_piece(segment, longest_column_piece, [&](Span rows) {
    checkpoint();
    VectorXd values = VectorXd::Zero(whole_packets(rows.size));
    VectorXd roots = values;
    write_root_weights(z, rows, roots.data(), 1);
    for (Index j = columns.first; j < columns.first + columns.size; ++j) {
      z.pack(rows, {.first = j, .size = 1}, values);
      // The very next column would be packed before it had arrived.
      const DataView later = z.upcoming(rows, {.first = j + 2, .size = 1});
      sums.row(j) += gap_sums(values.data(), roots.data(), rows.size, later);
    }
  });
}

}  // namespace

MatrixXd bordered_gram(const ScaledData& z) {
  const Index size = z.n_cols() + 1;
  const auto p = static_cast<double>(size);
  require_memory(2 * p * p, "the correlation matrix of " + std::to_string(z.n_cols()) + " variables");
  const double flops = static_cast<double>(z.n_rows()) * p * (p + flops_per_read);
  const bool by_rows = is_row_major(z.data) && size <= largest_streamed_order;
  return sum_segments(z.n_rows(), flops, size, size, [&](Span segment, Out sum) {
    (by_rows ? add_gram_by_rows : add_gram_by_columns)(z, segment, sum);
  });
}

ColumnSums column_sums(const ScaledData& z) {
  const Index n = z.n_rows();
  const Index p = z.n_cols();
  const double flops = flops_per_read * static_cast<double>(n) * static_cast<double>(p);
  const auto add = [&](Span rows, Span columns, Out sums) {
    for_each_piece(columns, longest_row_piece, [&](Span piece) {
      (is_row_major(z.data) ? add_by_rows : add_by_columns)(z, rows, piece, sums);
    });
  };
  MatrixXd sums;
  if (n > p) {
    sums = sum_segments(n, flops, whole_packets(p), n_gap_sums,
                        [&](Span rows, Out sum) { add(rows, {.first = 0, .size = p}, sum); });
  } else {
    sums.setZero(whole_packets(p), n_gap_sums);
    for_each_segment(p, flops, [&](Span columns) { add({.first = 0, .size = n}, columns, sums); });
  }
  return {.lost = sums.col(0).head(p), .first = sums.col(1).head(p), .second = sums.col(2).head(p)};
}

}  // namespace efakit
