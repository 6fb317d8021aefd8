// Copies data of any type and layout into buffers of doubles, centring and scaling them on the way.
#pragma once

#include <cstdlib>

#include "kernels/views.hpp"

namespace efakit {

/// Whether the values of a row are closer together in memory than those of a column.
[[nodiscard]] inline bool is_row_major(DataView data) {
  return std::abs(data.col_stride()) < std::abs(data.row_stride());
}

/// The rows of a block to read. A null member stands for consecutive rows, or for weights of 1.
struct RowList {
  Index count = 0;
  const Index* positions = nullptr;
  const double* root_weights = nullptr;
};

/// out(k, j) = (block(position k, j) - centres[j]) * scales[j] * root weight k. NaN stays NaN.
void pack_columns(const DataView& block, const RowList& rows, const double* centres, const double* scales,
                  Out& out);
/// The same into out(j, k), which is faster where is_row_major(block).
void pack_rows(const DataView& block, const RowList& rows, const double* centres, const double* scales,
               Out& out);

}  // namespace efakit
