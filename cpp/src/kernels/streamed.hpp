// Products that fetch the next block of the data as they go. The general ones leave the memory idle
// while they multiply, and the multipliers idle while the next block is read.
#pragma once

#include "kernels/prefetch.hpp"
#include "kernels/views.hpp"

namespace efakit {

/// These products use one thread, and their callers share out the data. A sum of a larger order, 8 MB, is
/// too dear to keep for each thread, so the next two functions then take the general, threaded product.
inline constexpr Index largest_streamed_order = 1000;

/// Add A'A or A A' to the lower triangle of `sum`. Elements above the diagonal may change.
void add_cross_lower(In a, Out sum, Prefetcher next);
void add_outer_lower(In a, Out sum, Prefetcher next);

/// A block in any layout. The next block to be used starts `ahead` elements further on.
template <class T>
struct Strided {
  const T* values = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;
  Index col_stride = 0;
  Index ahead = 0;

  [[nodiscard]] Strided transposed() const { return {values, cols, rows, col_stride, row_stride, ahead}; }
};
using StridedBlock = Strided<double>;

/// out += thin block, where the rows of `thin` are whole packets.
void add_thin_product(In thin, const StridedBlock& block, Out out);
void add_thin_product(Columns<const Eigen::MatrixXf> thin, const Strided<float>& block,
                      Columns<Eigen::MatrixXf> out);

}  // namespace efakit
