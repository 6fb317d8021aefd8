#include "data/blocks.hpp"

#include <algorithm>
#include <type_traits>

#include "kernels/packet.hpp"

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
simd::Packet load(const T* values, auto stride) {
  if constexpr (std::is_same_v<T, double> && !std::is_same_v<decltype(stride), Index>) {
    return simd::ploadu<simd::Packet>(values);
  } else {
    double lanes[simd::width];
    for (Index i = 0; i < simd::width; ++i) lanes[i] = values[i * stride];
    return simd::ploadu<simd::Packet>(lanes);
  }
}

// Reads `Count` rows together, which share the loads of the centres and scales.
template <Index Count, class T>
void read_row_group(const T* values, DataView block, auto stride, RowList rows, Index first,
                    const double* centres, const double* scales, Out& out) {
  const T* source[Count];
  double weight[Count];
  for (Index k = 0; k < Count; ++k) {
    source[k] =
        values + ((rows.positions != nullptr ? rows.positions[first + k] : first + k) * block.row_stride());
    weight[k] = rows.root_weights != nullptr ? rows.root_weights[first + k] : 1;
  }
  const Index out_stride = out.outerStride();
  double* const lines = out.data() + (first * out_stride);
  const Index last = block.cols() - simd::width;
  if (last < 0) {
    for (Index k = 0; k < Count; ++k) {
      for (Index j = 0; j < block.cols(); ++j) {
        lines[j + (k * out_stride)] = (source[k][j * stride] - centres[j]) * scales[j] * weight[k];
      }
    }
    return;
  }
  // The last packet may overlap the one before.
  for (Index start = 0; start < last + simd::width; start += simd::width) {
    const Index j = std::min(start, last);
    const auto centre = simd::ploadu<simd::Packet>(centres + j);
    const auto scale = simd::ploadu<simd::Packet>(scales + j);
    for (Index k = 0; k < Count; ++k) {
      const auto scaled = simd::pmul(simd::psub(load(source[k] + (j * stride), stride), centre), scale);
      simd::pstoreu(lines + j + (k * out_stride), simd::pmul(scaled, simd::pset1<simd::Packet>(weight[k])));
    }
  }
}

template <class T>
void read_rows(const T* values, DataView block, RowList rows, const double* centres, const double* scales,
               Out& out) {
  constexpr Index group = 4;
  with_stride(block.col_stride(), [&](auto stride) {
    Index k = 0;
    for (; k + group <= rows.count; k += group)
      read_row_group<group>(values, block, stride, rows, k, centres, scales, out);
    for (; k < rows.count; ++k) read_row_group<1>(values, block, stride, rows, k, centres, scales, out);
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
