// The search over starting points for the best optimum.
#pragma once

#include "rotation/solver.hpp"

namespace efakit::rotation {

/// How many starts to make, the first included.
struct Effort {
  int least = 1;
  /// Each optimum beyond the first shows that more may hide, and adds this many starts, up to `most`.
  int per_optimum = 0;
  int most = 1;

  bool operator==(const Effort&) const = default;
};

/// Random starts, each from a stream of its own, and brought near its optimum in single precision.
class Scouts {
 public:
  Scouts() = default;
  Scouts(const Scouts&) = delete;
  Scouts& operator=(const Scouts&) = delete;
  virtual ~Scouts() = default;

  /// Starts are taken in order from 1. All those before `end` will be, unless the search ends early.
  /// `solution` has its size already.
  virtual void take(Index start, Index end, Solution& solution) = 0;
};

/// Replaces `best`, the solution from the first start, with any better one that the scouts lead to. Both have
/// the solver's interim tolerance. Returns the number of distinct optima.
int search(Solver& solver, Solution& best, const Effort& effort, Scouts& scouts);

}  // namespace efakit::rotation
