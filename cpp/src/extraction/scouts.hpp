// Loose descents from many starts, to learn which lead anywhere better. They run one in each vector lane, and
// in single precision where that can tell optima apart. Whatever they find is finished by the Minimizer.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "extraction/minimizer.hpp"

namespace efakit {

/// An optimum that an earlier start reached.
struct KnownOptimum {
  VectorXd uniquenesses;
  double value;
  /// How far each uniqueness may be off, at a higher point that is bound for this optimum.
  VectorXd radius;
};

struct Errand {
  int n_starts;
  /// It is called for 0, 1 and so on, in that order.
  std::function<Parameters(int)> start;
  /// A scout stops once it is bound for one of these. It then brings back that value, and no point.
  std::span<const KnownOptimum> known;
  /// It has converged when its last step promised less than this.
  double least_gain;
  int max_iterations;
};

class Scouts {
 public:
  /// Whether the problem is small enough for the lanes, where a start costs little. Otherwise one descent
  /// fills the vectors, and the scouts go one by one.
  [[nodiscard]] static bool fit_lanes(Index n_variables, Index n_factors);
  /// Views the criterion and the bounds.
  [[nodiscard]] static std::unique_ptr<Scouts> of(const Criterion& criterion, Bounds& bounds,
                                                  Index n_factors);

  Scouts() = default;
  Scouts(const Scouts&) = delete;
  Scouts& operator=(const Scouts&) = delete;
  virtual ~Scouts() = default;

  /// Where each start ended. No descent depends on another.
  [[nodiscard]] virtual std::vector<Optimum> descend(const Errand& errand) = 0;
};

}  // namespace efakit
