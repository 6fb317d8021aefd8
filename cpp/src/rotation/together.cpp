#include "rotation/together.hpp"

#include <array>
#include <cstddef>
#include <optional>

#include "rotation/descent.hpp"
#include "rotation/optimum.hpp"
#include "rotation/starts.hpp"
#include "rotation/sweeps.hpp"

namespace efakit::rotation {

bool suits_lanes(const Problem& problem) {
  // Larger loadings fill the vectors alone, and in lanes would overflow the caches.
  constexpr Index most_loadings = 1000;
  const bool stops_early = problem.rules().orthomax_tolerance || problem.rules().oblimin_tolerance;
  return problem.loadings().size() <= most_loadings && !problem.traits().has_target() && !stops_early;
}

// The lanes share one criterion, whose delta is scaled with the loadings.
bool can_share_lanes(const Problem& first, const Problem& second) {
  return first.traits().parameter != "delta" || first.unit() == second.unit();
}

void solve_in_lanes(std::span<const Problem* const> problems, const Matrix* reference,
                    std::span<Solution> solutions) {
  const Problem& problem = *problems[0];
  const Traits& traits = problem.traits();
  const auto count = static_cast<int>(problems.size());
  std::array<const MatrixXd*, Item::width> matrices{};
  for (int index = 0; index < count; ++index) matrices[index] = &problems[index]->loadings();
  const Sources unrotated{std::span(matrices).first(problems.size())};

  Arena<Item> arena;
  Block<Item> start;
  arena.lay_out([&] { start = arena.take(unrotated.cols(), unrotated.cols()); });
  set_identity(start);
  std::array<bool, Item::width> lacks_start{};
  if (reference == nullptr) {
    if (traits.starts_from_varimax()) turn_toward_varimax<double>(unrotated, start);
    perturb(start);
  }
  for (int index = 0; index < Item::width && reference != nullptr; ++index) {
    // Spare lanes repeat the first problem, and would hold up the others from a far start.
    const std::optional<MatrixXd> near = start_near(*problems[index < count ? index : 0], *reference);
    lacks_start[index] = !near;
    for (Index i = 0; near && i < start.size(); ++i) set_lane(start.data[i], index, near->data()[i]);
  }

  if (traits.is_orthomax()) {
    Sweeps<Item, double> sweeps(unrotated, problem.orthomax_kappa());
    sweeps.begin(start);
    sweeps.approach(tight_tolerance, !Item::Mask{});
    sweeps.measure();
    for (int index = 0; index < count; ++index) sweeps.read(index, solutions[index]);
  } else {
    ObjectiveOf<Item, double> objective(unrotated, traits.criterion(problem), problem.oblique());
    Stepper<Item> stepper(objective);
    for (int index = 0; index < count; ++index) {
      read_lane(start, index, solutions[index].transformation);
      stepper.begin(index, solutions[index].transformation);
    }
    while (any(stepper.is_running())) stepper.advance(tight_tolerance);
    for (int index = 0; index < count; ++index) stepper.read(index, solutions[index]);
  }
  for (int index = 0; index < count; ++index) {
    if (lacks_start[index]) solutions[index].reached = infinity;
  }
}

}  // namespace efakit::rotation
