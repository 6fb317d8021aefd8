#pragma once

#include <algorithm>
#include <span>

#include "kernels/packing.hpp"

namespace efakit {

/// Asks for a cache line to be read into the second-level cache.
inline void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  __builtin_prefetch(address, 0, 2);
#elif defined(EIGEN_VECTORIZE_SSE)
  _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T1);
#endif
}

/// Asks for a block of the data a few cache lines at a time, so that it arrives from memory while the
/// block before it is being multiplied. It changes no result.
class Prefetcher {
 public:
  Prefetcher() = default;

  /// Does nothing for a block that is empty, or whose values are scattered.
  explicit Prefetcher(const DataView& view) {
    const DataView block = is_row_major(view) ? view.transposed() : view;
    if (block.row_stride() != 1) return;
    block.visit([&](const auto* values) {
      constexpr auto size = static_cast<Index>(sizeof(*values));
      start_ = reinterpret_cast<const char*>(values);
      const bool contiguous = block.col_stride() == block.rows();
      run_bytes_ = block.rows() * size * (contiguous ? block.cols() : 1);
      n_runs_ = contiguous ? 1 : block.cols();
      stride_bytes_ = block.col_stride() * size;
    });
  }

  [[nodiscard]] Index n_lines() const { return n_runs_ * ((run_bytes_ + line_bytes - 1) / line_bytes); }

  void advance(Index n_lines) {
    while (n_lines > 0 && run_ < n_runs_) {
      const char* const run = start_ + (run_ * stride_bytes_);
      for (; n_lines > 0 && done_ < run_bytes_; --n_lines, done_ += line_bytes) prefetch(run + done_);
      if (done_ < run_bytes_) return;
      done_ = 0;
      ++run_;
    }
  }

  /// Leaves up to `n_lines` consecutive lines for the caller to ask for.
  std::span<const char> take(Index n_lines) {
    if (run_ == n_runs_) return {};
    const char* const first = start_ + (run_ * stride_bytes_) + done_;
    const Index bytes = std::min(n_lines * line_bytes, run_bytes_ - done_);
    done_ += bytes;
    if (done_ == run_bytes_) {
      done_ = 0;
      ++run_;
    }
    return {first, static_cast<std::size_t>(bytes)};
  }

  static constexpr Index line_bytes = 64;

 private:
  const char* start_ = nullptr;
  Index run_bytes_ = 0;
  Index stride_bytes_ = 0;
  Index n_runs_ = 0;
  Index run_ = 0;
  Index done_ = 0;
};

}  // namespace efakit
