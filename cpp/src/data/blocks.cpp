#include "data/blocks.hpp"

#include <algorithm>

#include "kernels/gaps.hpp"

namespace efakit {
namespace {

void read_block(const ScaledData& source, Span row_span, Span col_span, bool transposed, Out& out) {
  const UsedRows& used = *source.rows;
  const bool consecutive = used.positions.empty();
  const Index skipped = consecutive ? row_span.first : 0;
  const DataView block =
      source.data.block(skipped, col_span.first, source.data.rows() - skipped, col_span.size);
  const RowList rows{
      .count = row_span.size,
      .positions = consecutive ? nullptr : used.positions.data() + row_span.first,
      .root_weights = used.root_weights.empty() ? nullptr : used.root_weights.data() + row_span.first};
  const double* const centres = source.centre.data() + col_span.first;
  const double* const scales = source.scale.data() + col_span.first;
  if (transposed) {
    pack_rows(block, rows, centres, scales, out);
    if (source.fill_gaps) zero_gaps(out.topLeftCorner(col_span.size, row_span.size));
  } else {
    pack_columns(block, rows, centres, scales, out);
    if (source.fill_gaps) zero_gaps(out.topLeftCorner(row_span.size, col_span.size));
  }
}

}  // namespace

void pack_block(DataView block, const double* centre, const double* scale, Out out) {
  pack_columns(block, {.count = block.rows()}, centre, scale, out);
}

void pack_transposed(DataView block, const double* centre, const double* scale, Out out) {
  pack_rows(block, {.count = block.rows()}, centre, scale, out);
}

void ScaledData::pack(Span row_span, Span col_span, Out out) const {
  read_block(*this, row_span, col_span, false, out);
}

void ScaledData::pack_transposed(Span row_span, Span col_span, Out out) const {
  read_block(*this, row_span, col_span, true, out);
}

DataView ScaledData::upcoming(Span row_span, Span col_span) const {
  const Index n_used = std::min(row_span.size, n_rows() - row_span.first);
  const Index width = std::min(col_span.size, n_cols() - col_span.first);
  if (n_used <= 0 || width <= 0) return {};
  const Index top = rows->position(row_span.first);
  const Index height = rows->position(row_span.first + n_used - 1) + 1 - top;
  // The rows in between would be fetched too, so most of them must be wanted.
  if (height > 2 * n_used) return {};
  return data.block(top, col_span.first, height, width);
}

}  // namespace efakit
