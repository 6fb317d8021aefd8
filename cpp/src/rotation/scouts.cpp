#include "rotation/scouts.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "rotation/descent.hpp"
#include "rotation/starts.hpp"
#include "rotation/sweeps.hpp"
#include "runtime/parallel.hpp"

namespace efakit::rotation {
namespace {

// A little under the search's tolerance, so that the search needs no step of its own.
constexpr double scouting_tolerance = 0.8 * loose_tolerance;
// Fewer starts leave most lanes idle.
constexpr int least_starts = 5;
// Beyond these sizes, loadings in lanes overflow the caches, and one start at a time fills the vectors well.
constexpr Index most_rows_in_sweeps = 160;
constexpr Index most_loadings_in_steps = 5000;
// From this size on, a step of eight lanes costs about two of one start alone.
constexpr Index least_loadings_to_hand_over = 500;

/// For the orthomax family. The lanes begin and end together.
template <class Real>
class SweepingScouts final : public Scouts {
 public:
  SweepingScouts(const Problem& problem, std::uint64_t seed)
      : sweeps_(problem.loadings(), problem.orthomax_kappa()), seed_(seed) {
    const Index m = problem.loadings().cols();
    arena_.lay_out([&] {
      transformation_ = arena_.take(m, m);
      tangents_ = arena_.take(m * (m - 1) / 2);
    });
  }

  void take(Index start, Index end, Solution& solution) override {
    if (start == end_) send(start, std::min(start + width_of<Real>, end));
    sweeps_.read(static_cast<int>(start - first_), solution);
  }

 private:
  void send(Index first, Index end) {
    using namespace lanewise;
    first_ = first;
    end_ = end;
    tangents_.fill(0);
    Real is_used = 0;
    for (int index = 0; first + index < end; ++index) {
      Random random(seed_, static_cast<std::uint64_t>(first + index));
      for (Index i = 0; i < tangents_.rows; ++i) set_lane(tangents_(i), index, random_tangent(random));
      set_lane(is_used, index, 1);
    }
    set_identity(transformation_);
    Index next = 0;
    turn_every_pair(transformation_, [&] { return tangents_(next++); });
    sweeps_.begin(transformation_);
    sweeps_.approach(scouting_tolerance, is_used > 0);
    sweeps_.measure();
  }

  Sweeps<Real, float> sweeps_;
  std::uint64_t seed_;
  Arena<Real> arena_;
  Block<Real> transformation_;
  Block<Real> tangents_;
  /// The starts that the lanes hold.
  Index first_ = 1;
  Index end_ = 1;
};

/// For the other criteria. A lane that has finished takes the next start.
template <class Real>
class SteppingScouts final : public Scouts {
 public:
  SteppingScouts(const Problem& problem, std::uint64_t seed)
      : objective_(objective_of<Real, float>(problem)),
        stepper_(objective_),
        seed_(seed),
        n_stragglers_(problem.loadings().size() >= least_loadings_to_hand_over ? width_of<Real> / 8 : 0) {}

  void take(Index start, Index end, Solution& solution) override {
    using namespace lanewise;
    while (!finished_.contains(start)) {
      if (objective_.is_costly()) checkpoint();
      for (int index = 0; index < width_of<Real> && next_ < end; ++index) {
        if (starts_[index] != idle) continue;
        draw(next_, block_of(solution.transformation));
        stepper_.begin(index, solution.transformation);
        starts_[index] = next_++;
      }
      stepper_.advance(scouting_tolerance);
      const Real running = select(stepper_.is_running(), 1, 0);
      const bool hands_over =
          next_ == end && width_of<Real> - std::ranges::count(starts_, idle) <= n_stragglers_;
      for (int index = 0; index < width_of<Real>; ++index) {
        if (starts_[index] == idle || (lane(running, index) > 0 && !hands_over)) continue;
        stepper_.read(index, finished_[std::exchange(starts_[index], idle)]);
      }
    }
    solution = std::move(finished_.extract(start).mapped());
  }

 private:
  static constexpr Index idle = 0;

  void draw(Index start, const Block<double> transformation) const {
    Random random(seed_, static_cast<std::uint64_t>(start));
    set_identity(transformation);
    turn_every_pair(transformation, [&] { return random_tangent(random); });
    // A target tells a factor from its reflection.
    for (Index j = 0; j < transformation.cols; ++j)
      map(transformation).col(j) *= random.uniform() < 0.5 ? -1.0 : 1.0;
  }

  ObjectiveOf<Real, float> objective_;
  Stepper<Real> stepper_;
  std::uint64_t seed_;
  /// The last so many starts are left for the search to finish one at a time.
  int n_stragglers_;
  std::array<Index, width_of<Real>> starts_{};
  Index next_ = 1;
  std::map<Index, Solution> finished_;
};

}  // namespace

std::unique_ptr<Scouts> scouts_for(const Problem& problem, const Effort& effort, std::uint64_t seed) {
  const MatrixXd& loadings = problem.loadings();
  const bool fills_lanes = effort.least >= least_starts;
  if (problem.traits().is_orthomax()) {
    if (fills_lanes && loadings.rows() <= most_rows_in_sweeps)
      return std::make_unique<SweepingScouts<Scout>>(problem, seed);
    return std::make_unique<SweepingScouts<double>>(problem, seed);
  }
  if (fills_lanes && loadings.size() <= most_loadings_in_steps)
    return std::make_unique<SteppingScouts<Scout>>(problem, seed);
  return std::make_unique<SteppingScouts<double>>(problem, seed);
}

}  // namespace efakit::rotation
