#include "kernels/packing.hpp"

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "kernels/packet.hpp"

namespace efakit {
namespace {

// Gives `function` a constant for a stride of 1, so that the compiler vectorises that case.
void with_stride(Index stride, const auto& function) {
  if (stride == 1) {
    function(std::integral_constant<Index, 1>());
  } else {
    function(stride);
  }
}

template <class T>
simd::Packet load_strided(const T* values, auto stride) {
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
  // The first and last packets may overlap their neighbours, so that the stores between them are aligned.
  const auto skew =
      static_cast<Index>(reinterpret_cast<std::uintptr_t>(lines) / sizeof(double) % simd::width);
  for (Index start = -skew; start < last + simd::width; start += simd::width) {
    const Index j = std::clamp<Index>(start, 0, last);
    const auto centre = simd::ploadu<simd::Packet>(centres + j);
    const auto scale = simd::ploadu<simd::Packet>(scales + j);
    for (Index k = 0; k < Count; ++k) {
      const auto scaled =
          simd::pmul(simd::psub(load_strided(source[k] + (j * stride), stride), centre), scale);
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

}  // namespace

void pack_columns(const DataView& block, const RowList& rows, const double* centres, const double* scales,
                  Out& out) {
  block.visit([&](const auto* values) { read_columns(values, block, rows, centres, scales, out); });
}

void pack_rows(const DataView& block, const RowList& rows, const double* centres, const double* scales,
               Out& out) {
  block.visit([&](const auto* values) { read_rows(values, block, rows, centres, scales, out); });
}

}  // namespace efakit
