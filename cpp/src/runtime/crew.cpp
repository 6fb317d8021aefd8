#include "runtime/crew.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cmath>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <thread>

#include "runtime/control_groups.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace efakit {
namespace {

using Clock = std::chrono::steady_clock;
// Waking a sleeper costs as much as a small loop, so a waiting thread first stays awake this long.
constexpr auto wakeful_time = std::chrono::microseconds(300);

// Points at the stack of a call in progress; nothing outlives it.
thread_local Crew* outermost = nullptr;

int allowed_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

}  // namespace

class Crew::Helper {
 public:
  Helper(int worker, const Job& job) : job_(&job) {
    // On Windows a thread does not inherit the rounding and precision of its maker, and would give other
    // bits.
    std::fenv_t arithmetic{};
    std::fegetenv(&arithmetic);
    thread_ = std::thread([this, worker, arithmetic] {
      std::fesetenv(&arithmetic);
      serve(worker);
    });
  }
  ~Helper() {
    become(State::dismissed);
    thread_.join();
  }
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;

  void offer(const Job& job) {
    job_ = &job;
    become(State::offered);
  }

  bool withdraw(Clock::duration patience) {
    return changes(State::offered, State::idle) || leaves(State::working, patience);
  }

 private:
  enum class State : unsigned char { idle, offered, working, dismissed };

  void serve(int worker) {
    while (state_ != State::dismissed) {
      if (!leaves(State::idle, std::chrono::hours(1)) || !changes(State::offered, State::working)) continue;
      (*job_)(worker);
      become(State::idle);
    }
  }

  bool changes(State from, State to) { return state_.compare_exchange_strong(from, to); }

  void become(State state) {
    {
      const std::scoped_lock lock(mutex_);
      state_ = state;
    }
    changed_.notify_all();
  }

  bool leaves(State state, Clock::duration patience) {
    const auto has_left = [&] { return state_ != state; };
    for (const auto end = Clock::now() + wakeful_time; Clock::now() < end; std::this_thread::yield()) {
      if (has_left()) return true;
    }
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, patience, has_left);
  }

  std::atomic<State> state_{State::offered};
  const Job* job_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::thread thread_;
};

Crew::Crew() {
  if (outermost == nullptr) outermost = this;
}

Crew::~Crew() {
  if (outermost == this) outermost = nullptr;
}

Crew* Crew::current() { return outermost; }

int Crew::size() const { return static_cast<int>(helpers_.size()) + 1; }

int Crew::default_size() {
  if (default_size_ > 0) return default_size_;
  // A quota is rounded up, so that its last part of a core is used too.
  default_size_ =
      static_cast<int>(std::min<double>(std::max(allowed_cores(), 1), std::ceil(group_limits().cores)));
  if (const char* text = std::getenv("OMP_NUM_THREADS")) {
    const long limit = std::strtol(text, nullptr, 10);
    if (limit > 0 && limit < default_size_) default_size_ = static_cast<int>(limit);
  }
  return default_size_;
}

void Crew::offer(int n_workers, const Job& job) {
  helpers_.reserve(static_cast<std::size_t>(n_workers));
  for (int worker = 1; worker < n_workers; ++worker) {
    if (worker < size()) {
      helpers_[static_cast<std::size_t>(worker) - 1]->offer(job);
    } else if (can_grow_) {
      try {
        helpers_.push_back(std::make_unique<Helper>(worker, job));
      } catch (const std::exception&) {
        // The system has no thread or no stack to spare. Those that run take all the items.
        can_grow_ = false;
      }
    }
  }
}

bool Crew::withdraw(std::chrono::milliseconds patience) {
  return std::ranges::all_of(helpers_, [&](const auto& helper) { return helper->withdraw(patience); });
}

}  // namespace efakit
