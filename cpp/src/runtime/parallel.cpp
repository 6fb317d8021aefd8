#include "runtime/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <utility>

#include "efakit/errors.hpp"
#include "efakit/execution.hpp"
#include "runtime/crew.hpp"

namespace efakit {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto progress_interval = std::chrono::milliseconds(50);
// Starting and joining a thread takes about as long as 2 million operations.
constexpr double flops_per_new_worker = 4e6;
constexpr double flops_per_waiting_worker = 2e5;
constexpr int max_threads = 1024;

struct Loop {
  Index n_items = 0;
  std::atomic<Index> next{0};
  std::atomic<Index> done{0};
  std::atomic<bool> stopped{false};
  std::exception_ptr error;

  void stop(std::exception_ptr cause) {
    if (!stopped.exchange(true)) error = std::move(cause);
  }
};

struct Stopped : std::exception {};

}  // namespace

struct ExecutionScope::State {
  Execution execution;
  Clock::time_point last_report;
  State* enclosing;
};

namespace {

// These point at the stack of a call in progress; nothing outlives it.
thread_local ExecutionScope::State* active_scope = nullptr;
thread_local const Loop* threaded_loop = nullptr;
thread_local const Loop* counted_loop = nullptr;

class Pointing {
 public:
  Pointing(const Loop*& slot, const Loop* loop) : slot_(slot), before_(std::exchange(slot, loop)) {}
  ~Pointing() { slot_ = before_; }
  Pointing(const Pointing&) = delete;
  Pointing& operator=(const Pointing&) = delete;

 private:
  const Loop*& slot_;
  const Loop* before_;
};

void report(Index done, Index total) {
  // The callback may call the library itself, and must not be re-entered by that.
  const ExecutionScope::State* scope = active_scope;
  const ExecutionScope nested({.n_threads = 1, .on_progress = {}});
  scope->execution.on_progress(done, total);
}

ExecutionScope::State* new_state(Execution execution) {
  if (execution.n_threads < 0) throw InputError(Kind::option, "n_threads must be 1 or more.");
  if (execution.n_threads == 0 && active_scope != nullptr)
    execution.n_threads = active_scope->execution.n_threads;
  return new ExecutionScope::State{std::move(execution), Clock::now(), active_scope};
}

bool has_listener() { return active_scope != nullptr && active_scope->execution.on_progress; }

void take_items(Loop& loop, int worker, const std::function<void(Index, int)>& body) {
  try {
    // Neighbouring items write to the same cache lines, so a worker takes a run of them.
    const Index run = std::clamp<Index>(loop.n_items / 256, 1, 32);
    for (Index first = loop.next.fetch_add(run); first < loop.n_items; first = loop.next.fetch_add(run)) {
      const Index end = std::min(first + run, loop.n_items);
      for (Index item = first; item < end; ++item) {
        checkpoint();
        body(item, worker);
      }
      loop.done += end - first;
    }
  } catch (...) {
    loop.stop(std::current_exception());
  }
}

void run_threaded(Loop& loop, int n_workers, const std::function<void(Index, int)>& body) {
  const Crew::Job work = [&](int worker) {
    const Pointing threaded(threaded_loop, &loop);
    take_items(loop, worker, body);
  };
  const Crew own;
  Crew& crew = *Crew::current();
  try {
    crew.offer(n_workers, work);
    const Pointing threaded(threaded_loop, &loop);
    take_items(loop, 0, body);
    while (!crew.withdraw(progress_interval)) checkpoint();
  } catch (...) {
    loop.stop(std::current_exception());
    while (!crew.withdraw(progress_interval)) {
    }
  }
}

}  // namespace

ExecutionScope::ExecutionScope(Execution execution) : state_(new_state(std::move(execution))) {
  active_scope = state_;
}

ExecutionScope::~ExecutionScope() {
  active_scope = state_->enclosing;
  delete state_;
}

void checkpoint() {
  if (threaded_loop != nullptr && threaded_loop->stopped) throw Stopped();
  if (!has_listener()) return;
  const auto now = Clock::now();
  if (now - active_scope->last_report < progress_interval) return;
  active_scope->last_report = now;
  if (counted_loop != nullptr) {
    report(counted_loop->done, counted_loop->n_items);
  } else {
    report(0, 0);
  }
}

int worker_count(Index n_items, double flops) {
  if (n_items < 2 || flops < 2 * flops_per_waiting_worker || threaded_loop != nullptr) return 1;
  const Crew own;
  Crew& crew = *Crew::current();
  const double waiting = std::min<double>(crew.size(), flops / flops_per_waiting_worker);
  const double useful =
      std::min(static_cast<double>(n_items), std::max(waiting, flops / flops_per_new_worker));
  if (useful < 2) return 1;
  const int asked = active_scope != nullptr ? active_scope->execution.n_threads : 0;
  const int allowed = std::min(asked > 0 ? asked : crew.default_size(), max_threads);
  return static_cast<int>(std::min<double>(useful, allowed));
}

void parallel_for(Index n_items, int n_workers, const std::function<void(Index, int)>& body,
                  Progress progress) {
  Loop loop;
  loop.n_items = n_items;
  const bool counted = progress == Progress::counted && counted_loop == nullptr;
  const Pointing counting(counted_loop, counted ? &loop : counted_loop);
  if (n_workers > 1) {
    run_threaded(loop, n_workers, body);
  } else {
    take_items(loop, 0, body);
  }
  if (loop.error) std::rethrow_exception(loop.error);
  if (counted && has_listener()) report(n_items, n_items);
}

}  // namespace efakit
