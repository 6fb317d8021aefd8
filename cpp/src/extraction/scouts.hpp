// Loose descents from many starts, to learn which lead anywhere better. They run one in each vector lane, and
// in single precision where that can tell optima apart. Whatever they find is finished by the Minimizer.
#pragma once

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

/// When a scout stops. Its promise is the fall along the slope of a step: near a minimum, and if the step
/// were Newton's, twice what is left to gain.
struct Orders {
  /// It has arrived once it is bound for one of these. It brings back that value, and no point.
  std::span<const KnownOptimum> known;
  /// What their radii are multiplied by.
  double slack = 1;
  /// It has converged once it promises less than this.
  double least_gain;
  int max_iterations;
  /// It gives up once `reach` times its promise would leave it above `to_beat`, and brings back infinity, as
  /// does one whose value is no longer finite.
  double to_beat = infinity;
  double reach = 0;
};

struct ScoutEnd : Optimum {
  int slot = 0;
};

/// A team, with one descent in each slot. No descent depends on another, or on its slot.
class Scouts {
 public:
  /// Sixteen fill the widest register. A team in lanes has as many for every register.
  static constexpr int most_slots = 16;

  /// Whether the problem is small enough for the lanes, where a start costs little. Otherwise one descent
  /// fills the vectors, and the team has one slot.
  [[nodiscard]] static bool fit_lanes(Index n_variables, Index n_factors);
  /// Views the criterion and the bounds.
  [[nodiscard]] static std::unique_ptr<Scouts> of(const Criterion& criterion, Bounds& bounds,
                                                  Index n_factors);

  Scouts() = default;
  Scouts(const Scouts&) = delete;
  Scouts& operator=(const Scouts&) = delete;
  virtual ~Scouts() = default;

  [[nodiscard]] virtual int n_slots() const = 0;
  /// The slot must be free. The uniquenesses may lie under their bounds.
  virtual void send(int slot, const Parameters& start) = 0;
  /// Every scout makes one trial. Those that stop are appended to `ends`, and their slots are free again.
  virtual void advance(const Orders& orders, std::vector<ScoutEnd>& ends) = 0;
};

}  // namespace efakit
