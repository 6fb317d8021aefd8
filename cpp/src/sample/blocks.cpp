#include "sample/blocks.hpp"

#include <type_traits>

namespace efakit {
namespace {

// The rows of a block to read. A null member stands for consecutive rows, or for weights of 1.
struct RowList {
  Index count = 0;
  const Index* positions = nullptr;
  const double* root_weights = nullptr;
};

// Gives `function` a constant for a stride of 1, so that the compiler vectorises that case.
void with_stride(Index stride, const auto& function) {
  if (stride == 1) {
    function(std::integral_constant<Index, 1>());
  } else {
    function(stride);
  }
}

template <class T>
void read_rows(const T* __restrict values, DataView block, RowList rows, const double* __restrict centre,
               const double* __restrict scale, Out& out) {
  const Index n_cols = block.cols();
  with_stride(block.col_stride(), [&](auto stride) {
    for (Index k = 0; k < rows.count; ++k) {
      const T* row = values + ((rows.positions != nullptr ? rows.positions[k] : k) * block.row_stride());
      const double weight = rows.root_weights != nullptr ? rows.root_weights[k] : 1;
      double* __restrict line = out.data() + (k * out.outerStride());
      for (Index j = 0; j < n_cols; ++j) line[j] = (row[j * stride] - centre[j]) * scale[j] * weight;
    }
  });
}

template <class T>
void read_columns(const T* __restrict values, DataView block, RowList rows, const double* centres,
                  const double* scales, Out& out) {
  with_stride(block.row_stride(), [&](auto stride) {
    for (Index j = 0; j < block.cols(); ++j) {
      const T* column = values + (j * block.col_stride());
      const double centre = centres[j];
      const double scale = scales[j];
      double* __restrict line = out.data() + (j * out.outerStride());
      if (rows.positions == nullptr) {
        for (Index k = 0; k < rows.count; ++k) line[k] = (column[k * stride] - centre) * scale;
      } else {
        for (Index k = 0; k < rows.count; ++k)
          line[k] = (column[rows.positions[k] * stride] - centre) * scale;
      }
      if (rows.root_weights == nullptr) continue;
      for (Index k = 0; k < rows.count; ++k) line[k] *= rows.root_weights[k];
    }
  });
}

void read(DataView block, RowList rows, const double* centre, const double* scale, bool transposed,
          Out& out) {
  block.visit([&](const auto* values) {
    if (transposed) {
      read_rows(values, block, rows, centre, scale, out);
    } else {
      read_columns(values, block, rows, centre, scale, out);
    }
  });
}

void read(const ScaledData& source, Span row_span, Span col_span, bool transposed, Out& out) {
  const UsedRows& used = *source.rows;
  const bool consecutive = used.positions.empty();
  const Index skipped = consecutive ? row_span.first : 0;
  const DataView block =
      source.data.block(skipped, col_span.first, source.data.rows() - skipped, col_span.size);
  const RowList rows{
      .count = row_span.size,
      .positions = consecutive ? nullptr : used.positions.data() + row_span.first,
      .root_weights = used.root_weights.empty() ? nullptr : used.root_weights.data() + row_span.first};
  read(block, rows, source.centre.data() + col_span.first, source.scale.data() + col_span.first, transposed,
       out);
  if (!source.fill_gaps) return;
  const Index length = transposed ? col_span.size : row_span.size;
  for (Index j = 0; j < (transposed ? row_span.size : col_span.size); ++j) {
    double* line = out.col(j).data();
    for (Index i = 0; i < length; ++i) line[i] = line[i] == line[i] ? line[i] : 0;
  }
}

}  // namespace

void pack_block(DataView block, const double* centre, const double* scale, Out out) {
  read(block, {.count = block.rows()}, centre, scale, false, out);
}

void pack_transposed(DataView block, const double* centre, const double* scale, Out out) {
  read(block, {.count = block.rows()}, centre, scale, true, out);
}

void ScaledData::pack(Span row_span, Span col_span, Out out) const {
  read(*this, row_span, col_span, false, out);
}

void ScaledData::pack_transposed(Span row_span, Span col_span, Out out) const {
  read(*this, row_span, col_span, true, out);
}

}  // namespace efakit
