#include "correlation/pearson/sums.hpp"

#include <algorithm>

#include "data/segments.hpp"
#include "kernels/packet.hpp"
#include "kernels/streamed.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

// Smaller data are likely to be in a cache already.
constexpr Index cached_values = 1 << 16;
// A larger sum is not split among threads by rows, so it takes the general, threaded product.
constexpr Index most_panelled_columns = 1000;
constexpr Index line_length = 1024;

void add_gram(const ScaledData& z, Span segment, Out sum) {
  const Index p = z.n_cols();
  const Span columns{.first = 0, .size = p};
  const bool transposed = is_row_major(z.data) && p < most_streamed_columns;
  const Index block_rows = std::min<Index>(transposed ? 64 : 248, segment.size);
  const bool streamed = z.n_rows() * p > cached_values;
  MatrixXd buffer =
      transposed ? MatrixXd(padded_length(p + 1), block_rows) : MatrixXd(padded_length(block_rows), p + 1);
  Index n_blocks = 0;
  for_each_piece(segment, block_rows, [&](Span rows) {
    if (p >= 64 || ++n_blocks % 256 == 0) checkpoint();
    for (Index k = 0; k < rows.size; ++k) {
      (transposed ? buffer(p, k) : buffer(k, p)) = z.rows->root_weight(rows.first + k);
    }
    const Prefetcher next = streamed ? Prefetcher(z, following(rows), columns) : Prefetcher();
    if (transposed) {
      z.pack_transposed(rows, columns, buffer);
      add_outer_lower(buffer.topLeftCorner(p + 1, rows.size), sum, next);
    } else {
      z.pack(rows, columns, buffer);
      add_cross_lower(buffer.topRows(rows.size), sum, next);
    }
  });
}

void add_gram_by_panels(const ScaledData& z, Span segment, Out sum) {
  constexpr Index depth = 96;
  const Index p = z.n_cols();
  MatrixXd panels = MatrixXd::Zero(panel_height * depth, (p / panel_height) + 1);
  const auto panel_of = [&](Index j) {
    return Out(&panels(0, j / panel_height), panel_height, depth, panel_height);
  };
  for_each_piece(segment, depth, [&](Span rows) {
    checkpoint();
    for (Index j = 0; j < p; j += panel_height) {
      z.pack_transposed(rows, {.first = j, .size = std::min(panel_height, p - j)}, panel_of(j));
    }
    for (Index k = 0; k < rows.size; ++k)
      panel_of(p)(p % panel_height, k) = z.rows->root_weight(rows.first + k);
    add_panel_gram(panels, rows.size, sum, Prefetcher(z, following(rows), {.first = 0, .size = p}));
  });
}

struct Terms {
  simd::Packet lost;
  simd::Packet first;
  simd::Packet second;

  void add(simd::Packet values, simd::Packet root_weights) {
    const simd::Packet present = Eigen::internal::pcmp_eq(values, values);
    values = Eigen::internal::pand(values, present);
    lost = simd::pmadd(Eigen::internal::pandnot(root_weights, present), root_weights, lost);
    first = simd::pmadd(values, root_weights, first);
    second = simd::pmadd(values, values, second);
  }
};

// `sums` has a column for each of lost, first and second, and room for a last packet.
void add_by_rows(const ScaledData& z, Span segment, Span columns, Out sums) {
  constexpr Index block_rows = 8;
  MatrixXd buffer = MatrixXd::Zero(whole_packets(columns.size), block_rows);
  Index n_blocks = 0;
  for_each_piece(segment, block_rows, [&](Span rows) {
    if (++n_blocks % 1024 == 0) checkpoint();
    z.pack_transposed(rows, columns, buffer);
    for (Index j = 0; j < columns.size; j += simd::width) {
      const auto at = [&](Index which) { return &sums(columns.first + j, which); };
      Terms terms{.lost = simd::ploadu<simd::Packet>(at(0)),
                  .first = simd::ploadu<simd::Packet>(at(1)),
                  .second = simd::ploadu<simd::Packet>(at(2))};
      for (Index k = 0; k < rows.size; ++k) {
        terms.add(simd::ploadu<simd::Packet>(&buffer(j, k)),
                  simd::pset1<simd::Packet>(z.rows->root_weight(rows.first + k)));
      }
      simd::pstoreu(at(0), terms.lost);
      simd::pstoreu(at(1), terms.first);
      simd::pstoreu(at(2), terms.second);
    }
  });
}

void add_by_columns(const ScaledData& z, Span segment, Span columns, Out sums) {
  const simd::Packet zero = simd::pset1<simd::Packet>(0.0);
  for_each_piece(segment, 2 * line_length, [&](Span rows) {
    checkpoint();
    VectorXd line = VectorXd::Zero(whole_packets(rows.size));
    VectorXd roots = line;
    for (Index k = 0; k < rows.size; ++k) roots[k] = z.rows->root_weight(rows.first + k);
    for (Index j = columns.first; j < columns.first + columns.size; ++j) {
      z.pack(rows, {.first = j, .size = 1}, line);
      Terms terms{.lost = zero, .first = zero, .second = zero};
      Prefetcher next(z, rows, {.first = j + 1, .size = 1});
      for (Index start = 0; start < rows.size; start += 64) {
        next.advance(8);
        for (Index k = start; k < std::min(start + 64, rows.size); k += simd::width) {
          terms.add(simd::ploadu<simd::Packet>(&line[k]), simd::ploadu<simd::Packet>(&roots[k]));
        }
      }
      sums(j, 0) += simd::predux(terms.lost);
      sums(j, 1) += simd::predux(terms.first);
      sums(j, 2) += simd::predux(terms.second);
    }
  });
}

}  // namespace

MatrixXd bordered_gram(const ScaledData& z) {
  const Index size = z.n_cols() + 1;
  const auto p = static_cast<double>(size);
  require_memory(2 * p * p, "the correlation matrix of " + std::to_string(z.n_cols()) + " variables");
  const double flops = static_cast<double>(z.n_rows()) * p * (p + flops_per_read);
  const bool by_panels = size > most_streamed_columns && size <= most_panelled_columns;
  return sum_segments(
      z.n_rows(), flops, by_panels ? whole_packets(size) : size, size,
      [&](Span segment, Out sum) { (by_panels ? add_gram_by_panels : add_gram)(z, segment, sum); });
}

ColumnSums column_sums(const ScaledData& z) {
  const Index n = z.n_rows();
  const Index p = z.n_cols();
  const double flops = flops_per_read * static_cast<double>(n) * static_cast<double>(p);
  const auto add = [&](Span rows, Span columns, Out sums) {
    for_each_piece(columns, line_length, [&](Span piece) {
      (is_row_major(z.data) ? add_by_rows : add_by_columns)(z, rows, piece, sums);
    });
  };
  MatrixXd sums;
  if (n > p) {
    sums = sum_segments(n, flops, whole_packets(p), 3,
                        [&](Span rows, Out sum) { add(rows, {.first = 0, .size = p}, sum); });
  } else {
    sums.setZero(whole_packets(p), 3);
    for_each_segment(p, flops, [&](Span columns) { add({.first = 0, .size = n}, columns, sums); });
  }
  return {.lost = sums.col(0).head(p), .first = sums.col(1).head(p), .second = sums.col(2).head(p)};
}

}  // namespace efakit
