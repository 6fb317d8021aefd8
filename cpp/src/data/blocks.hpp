// Reads the caller's data, of any type and layout, into small buffers of doubles.
#pragma once

#include "data/rows.hpp"
#include "kernels/packing.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// out(i, j) = (block(i, j) - centre[j]) * scale[j]. NaN stays NaN.
void pack_block(DataView block, const double* centre, const double* scale, Out out);
/// The same into out(j, i), which is faster where is_row_major(block).
void pack_transposed(DataView block, const double* centre, const double* scale, Out out);

/// Consecutive rows or columns.
struct Span {
  Index first = 0;
  Index size = 0;
};

[[nodiscard]] inline Span following(Span span) {
  return {.first = span.first + span.size, .size = span.size};
}

/// `length` rounded up to an odd number of cache lines of 8 doubles, so that the columns of a buffer do not
/// compete for one cache set.
[[nodiscard]] inline Index padded_length(Index length) { return (((length + 7) / 16) * 16) + 8; }

/// z(k, j) = sqrt(weight k) * (x(position k, j) - centre[j]) * scale[j], over the used rows k.
struct ScaledData {
  DataView data;
  const UsedRows* rows = nullptr;
  VectorXd centre;
  VectorXd scale;
  /// Whether a missing value reads as 0, the centre, instead of NaN.
  bool fill_gaps = false;

  [[nodiscard]] Index n_rows() const { return rows->count; }
  [[nodiscard]] Index n_cols() const { return data.cols(); }
  /// Both write the top left corner of `out`.
  void pack(Span row_span, Span col_span, Out out) const;
  void pack_transposed(Span row_span, Span col_span, Out out) const;
  /// What to prefetch for a block that will be packed next, if anything. The spans may pass the data's edge.
  [[nodiscard]] DataView upcoming(Span row_span, Span col_span) const;
};

}  // namespace efakit
