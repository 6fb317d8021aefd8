// The threads of one call. A pool that outlived the call would hang a forked child.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

namespace efakit {

/// Starting and joining a thread takes 50 us, and handing work to one that waits takes 1 us. So a function
/// that runs several parallel loops declares a Crew, and they share its threads until it returns. A Crew
/// within another does nothing.
class Crew {
 public:
  using Job = std::function<void(int worker)>;

  Crew();
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  /// The outermost Crew of the calling thread, or null.
  [[nodiscard]] static Crew* current();

  /// The workers that need no starting, the calling thread among them.
  [[nodiscard]] int size() const;
  /// The cores that the process may use, within its CPU quota, or OMP_NUM_THREADS if that is fewer.
  [[nodiscard]] int default_size();

  /// Lets workers 1 to n_workers - 1 run `job`, which must not throw. One that is slow to wake, or that the
  /// system cannot start, never does.
  void offer(int n_workers, const Job& job);
  /// Takes the offer back. False if a worker is still running the job after `patience`.
  [[nodiscard]] bool withdraw(std::chrono::milliseconds patience);

 private:
  class Helper;

  std::vector<std::unique_ptr<Helper>> helpers_;
  int default_size_ = 0;
  bool can_grow_ = true;
};

}  // namespace efakit
