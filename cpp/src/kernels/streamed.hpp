// Products that fetch the next block of the data as they go. The general ones leave the memory idle
// while they multiply, and the multipliers idle while the next block is read.
#pragma once

#include "kernels/packet.hpp"
#include "kernels/prefetch.hpp"

namespace efakit {

/// Beyond this order a block leaves the cache, and the next two functions take the general product.
inline constexpr Index most_streamed_columns = 224;

/// Add A'A or A A' to the lower triangle of `sum`. Elements above the diagonal may change.
void add_cross_lower(In a, Out sum, Prefetcher next);
void add_outer_lower(In a, Out sum, Prefetcher next);

/// The rows of A that add_panel_gram takes together: three packets.
inline constexpr Index panel_height = 3 * simd::width;

/// add_outer_lower for a tall A of `depth` columns. Column k of `panels` holds its k-th panel_height rows,
/// column by column, so that each tile reads consecutive memory. `sum` has whole packets of rows.
void add_panel_gram(const MatrixXd& panels, Index depth, Out sum, Prefetcher next);

/// A block of doubles in any layout. The next block to be used starts `ahead` elements further on.
struct StridedBlock {
  const double* values = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;
  Index col_stride = 0;
  Index ahead = 0;

  [[nodiscard]] StridedBlock transposed() const {
    return {values, cols, rows, col_stride, row_stride, ahead};
  }
};

/// out += thin block, where `thin` has few rows.
void add_thin_product(In thin, const StridedBlock& block, Out out);

}  // namespace efakit
