// Threads and cancellation, under the calling thread's ExecutionScope if it has one.
#pragma once

#include <functional>

#include "efakit/matrix.hpp"

namespace efakit {

/// Lets the caller's on_progress run, and throws if the work was cancelled. It costs a clock
/// reading: call it from any loop that can run for more than a tenth of a second.
void checkpoint();

/// How many workers repay their start-up for `n_items` that together cost about `flops`.
/// Inside another parallel loop, 1.
[[nodiscard]] int worker_count(Index n_items, double flops);

/// Whether a loop's items are what the caller's progress bar counts.
enum class Progress : unsigned char { silent, counted };

/// Calls body(item, worker) for each item in [0, n_items), in no fixed order, on up to `n_workers` threads
/// of the current Crew, or of one for this loop alone. There is a checkpoint before each item, and the
/// first exception stops the loop and is rethrown.
/// For bit-identical results, what an item computes must not depend on `worker` or `n_workers`.
void parallel_for(Index n_items, int n_workers, const std::function<void(Index item, int worker)>& body,
                  Progress progress = Progress::silent);

}  // namespace efakit
