#pragma once

#include <functional>

#include "efakit/matrix.hpp"

namespace efakit {

/// How a call runs. Nothing here changes its result, not even the last bit.
struct Execution {
  /// 0: as in the enclosing scope, or else the cores that the process may use, capped by OMP_NUM_THREADS.
  int n_threads = 0;
  /// Called on the calling thread about every 50 ms of long work, with the items done and their
  /// total (both 0 where the work has no items). Throw from it to cancel: the exception reaches the
  /// caller once every worker has stopped.
  std::function<void(Index done, Index total)> on_progress;
};

/// Applies an Execution to all that the current thread asks of efakit while the scope lives.
class ExecutionScope {
 public:
  EFAKIT_API explicit ExecutionScope(Execution execution);
  EFAKIT_API ~ExecutionScope();
  ExecutionScope(const ExecutionScope&) = delete;
  ExecutionScope& operator=(const ExecutionScope&) = delete;

  struct State;

 private:
  State* state_;
};

}  // namespace efakit
