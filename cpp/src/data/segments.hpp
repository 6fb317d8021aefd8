// Threaded sums over a long axis of the data, with the same result for any number of threads.
#pragma once

#include <algorithm>
#include <functional>

#include "data/blocks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {

/// Reading a value from memory takes about as long as this many operations.
inline constexpr double flops_per_read = 20;

/// Calls function(piece) for consecutive pieces of `span`, of nearly equal size and at most `largest`.
/// If that is a multiple of 8, so are all but the last.
template <class Function>
void for_each_piece(Span span, Index largest, const Function& function) {
  if (span.size == 0) return;
  const Index n_pieces = (span.size + largest - 1) / largest;
  const Index size = std::min(largest, (((span.size + n_pieces - 1) / n_pieces) + 7) / 8 * 8);
  for (Index done = 0; done < span.size; done += size) {
    function(Span{.first = span.first + done, .size = std::min(size, span.size - done)});
  }
}

/// Splits [0, length) into segments that depend on the sizes alone, has add_segment(segment, sum) add
/// each one's terms to a rows x cols matrix of zeros, and totals these in order.
[[nodiscard]] MatrixXd sum_segments(Index length, double flops, Index rows, Index cols,
                                    const std::function<void(Span, Out)>& add_segment);

/// Calls function(segment) for segments that write to separate places.
void for_each_segment(Index length, double flops, const std::function<void(Span)>& function);

}  // namespace efakit
