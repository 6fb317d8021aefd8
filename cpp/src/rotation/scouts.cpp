#include "rotation/scouts.hpp"

#include <array>
#include <map>
#include <utility>

#include "rotation/descent.hpp"
#include "runtime/parallel.hpp"

namespace efakit::rotation {
namespace {

// A little under the search's tolerance, so that the search needs no step of its own.
constexpr double scouting_tolerance = 0.8 * loose_tolerance;
// Fewer starts leave most lanes idle.
constexpr int least_starts = 5;
// Larger loadings overflow the caches in lanes, and one start at a time fills the vectors well.
constexpr Index largest_size = 20'000;

/// One start in each lane. A lane that has finished takes the next.
class Scouts final : public Starts {
 public:
  Scouts(const Problem& problem, std::uint64_t seed)
      : Starts(seed), objective_(problem.objective<Scout>()), stepper_(objective_) {}

  void take(Index start, Index end, MatrixXd& transformation) override {
    while (!finished_.contains(start)) {
      if (objective_.is_costly()) checkpoint();
      for (int index = 0; index < Scout::width && next_ < end; ++index) {
        if (starts_[index] != idle) continue;
        Starts::take(next_, end, transformation);
        stepper_.begin(index, transformation);
        starts_[index] = next_++;
      }
      stepper_.advance(scouting_tolerance);
      const Scout running = select(stepper_.is_running(), 1, 0);
      for (int index = 0; index < Scout::width; ++index) {
        if (starts_[index] == idle || lane(running, index) > 0) continue;
        Solution& solution = finished_[std::exchange(starts_[index], idle)];
        solution.transformation.resizeLike(transformation);
        stepper_.read(index, solution);
      }
    }
    transformation = std::move(finished_.extract(start).mapped().transformation);
  }

 private:
  static constexpr Index idle = 0;

  ObjectiveOf<Scout> objective_;
  Stepper<Scout> stepper_;
  std::array<Index, Scout::width> starts_{};
  Index next_ = 1;
  std::map<Index, Solution> finished_;
};

}  // namespace

std::unique_ptr<Starts> starts_for(const Problem& problem, const Effort& effort, std::uint64_t seed) {
  const bool pays = effort.least >= least_starts && problem.loadings().size() <= largest_size;
  if (pays && !problem.traits().is_orthomax()) return std::make_unique<Scouts>(problem, seed);
  return std::make_unique<Starts>(seed);
}

}  // namespace efakit::rotation
