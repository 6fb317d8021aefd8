// Starting points, and the search over them for the best optimum.
#pragma once

#include <cstdint>

#include "rotation/solver.hpp"

namespace efakit::rotation {

/// Turns every pair of factors a little, always alike. A symmetric start can lead a solver to a
/// saddle and hold it there; from a start in general position it ends at a minimum.
void perturb(MatrixXd& transformation);

/// How many starts to make, the first included.
struct Effort {
  int least = 1;
  /// Each optimum beyond the first shows that more may hide, and adds this many starts, up to `most`.
  int per_optimum = 0;
  int most = 1;

  bool operator==(const Effort&) const = default;
};

/// Random starts, each from a stream of its own.
class Starts {
 public:
  explicit Starts(std::uint64_t seed) : seed_(seed) {}
  Starts(const Starts&) = delete;
  Starts& operator=(const Starts&) = delete;
  virtual ~Starts() = default;

  /// Starts are taken in order from 1. All those before `end` will be, unless the search is interrupted.
  virtual void take(Index start, Index end, MatrixXd& transformation);

 private:
  std::uint64_t seed_;
};

/// Replaces `best`, the solution from the first start, with any better one that random starts reach.
/// Returns the number of distinct optima.
int search(Solver& solver, Solution& best, const Effort& effort, Starts& starts);

}  // namespace efakit::rotation
