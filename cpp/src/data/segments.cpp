#include "data/segments.hpp"

#include <bit>
#include <vector>

namespace efakit {
namespace {

// A segment is at least twice the work that repays the start of a thread.
constexpr double least_flops = 8e6;
// Small jobs are cut for up to `few_segments` threads. There are more segments only if each has
// `ample_flops`, some milliseconds of work, so that one thread alone does not feel the cuts.
constexpr double few_segments = 8;
constexpr double ample_flops = 1e8;
// Fewer rows or columns than this would not fill the tiles of a product.
constexpr double least_length = 32;
// Clearing a partial sum and adding it to the total must stay under a hundredth of the work.
constexpr double flops_per_sum_value = 1200;
// 16 MB. Above this, one copy of the sum is enough: the products that make it are threaded themselves.
constexpr double largest_partial_sum = 2e6;
// The partial sums that wait to be added take 1 MB together, or else there is one for each thread.
constexpr Index values_in_flight = 1 << 17;

/// A power of two, which the usual numbers of threads share evenly.
Index count_segments(Index length, double flops, double sum_size) {
  if (sum_size > largest_partial_sum) return 1;
  const double wanted = std::max(std::min(flops / least_flops, few_segments), flops / ample_flops);
  const double count = std::min(
      {wanted, flops / (flops_per_sum_value * sum_size + 1), static_cast<double>(length) / least_length});
  return static_cast<Index>(std::bit_floor(static_cast<std::size_t>(std::max(count, 1.0))));
}

/// Segments start at multiples of 8, so no packet reaches from one into the next.
Span segment(Index length, Index count, Index item) {
  const auto start = [&](Index k) { return k == count ? length : length / count * k / 8 * 8; };
  return {.first = start(item), .size = start(item + 1) - start(item)};
}

}  // namespace

MatrixXd sum_segments(Index length, double flops, Index rows, Index cols,
                      const std::function<void(Span, Out)>& add_segment) {
  const Index count = count_segments(length, flops, static_cast<double>(rows) * static_cast<double>(cols));
  if (count == 1) {
    MatrixXd total = MatrixXd::Zero(rows, cols);
    add_segment({.first = 0, .size = length}, total);
    return total;
  }
  const int n_workers = worker_count(count, flops);
  const Index per_worker =
      n_workers == 1 ? 1 : std::max<Index>(values_in_flight / (rows * cols * n_workers), 1);
  const Index wave = std::min(count, n_workers * per_worker);
  MatrixXd total;
  std::vector<MatrixXd> partial(static_cast<std::size_t>(wave));
  for (Index first = 0; first < count; first += wave) {
    const Index n_items = std::min(wave, count - first);
    parallel_for(n_items, n_workers, [&](Index item, int /*worker*/) {
      MatrixXd& sum = first + item == 0 ? total : partial.data()[item];
      sum.setZero(rows, cols);
      add_segment(segment(length, count, first + item), sum);
    });
    for (Index item = first == 0 ? 1 : 0; item < n_items; ++item) total += partial.data()[item];
  }
  return total;
}

void for_each_segment(Index length, double flops, const std::function<void(Span)>& function) {
  const Index count = count_segments(length, flops, 0);
  parallel_for(count, worker_count(count, flops),
               [&](Index item, int /*worker*/) { function(segment(length, count, item)); });
}

}  // namespace efakit
