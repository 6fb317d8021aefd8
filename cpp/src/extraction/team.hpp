// Scouts in as many registers as it takes to fill the slots. A Squad is the descents of one register. It has
//
//   Real, and Shared: what all squads read
//   Squad(const Shared&)
//   load(lane, start)   to begin there at the next trial
//   try_step()          which returns the Standing of each lane
//   point(lane)         as of that trial
//   go_on(ended)        which frees these lanes, and readies the next trial of the others
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <utility>

#include "extraction/descent/objective.hpp"
#include "extraction/scouts.hpp"

namespace efakit {

template <class Real>
struct Standing {
  Real value;
  Real rounding;
  Real promise;
  Real n_iterations;
  MaskOf<Real> is_stuck;
  Block<Real> uniquenesses;
};

template <class Squad>
class Team final : public Scouts {
  using Real = typename Squad::Real;
  using Mask = MaskOf<Real>;
  static constexpr int width = width_of<Real>;
  static constexpr int size = is_single_problem<Real> ? 1 : most_slots;

 public:
  explicit Team(typename Squad::Shared shared) : shared_(std::move(shared)) {
    for (std::optional<Squad>& squad : squads_) squad.emplace(shared_);
    is_out_.fill(0);
  }

  [[nodiscard]] int n_slots() const override { return size; }

  void send(int slot, const Parameters& start) override {
    using namespace lanewise;
    squads_[slot / width]->load(slot % width, start);
    set_lane(is_out_[slot / width], slot % width, 1);
  }

  void advance(const Orders& orders, std::vector<ScoutEnd>& ends) override {
    using namespace lanewise;
    for (int group = 0; group < size / width; ++group) {
      const Mask is_out = is_out_[group] > 0;
      if (!any(is_out)) continue;
      Squad& squad = *squads_[group];
      const Standing<Real> now = squad.try_step();
      const Real bound_for = destination(now, orders);
      const Mask converges = now.promise < orders.least_gain;
      const Mask is_finite = abs(now.value) < infinity;
      const Mask is_spent = converges || now.is_stuck || now.n_iterations >= orders.max_iterations;
      // The first steps say little of those to come.
      const Mask gives_up =
          now.n_iterations >= 2 && now.value - now.rounding - (orders.reach * now.promise) > orders.to_beat;
      const Mask stops = is_out && (bound_for >= 0 || is_spent || gives_up || !is_finite);
      const Real stopped = select(stops, 1, 0);
      const Real has_point = select(is_spent && is_finite, 1, 0);
      for (int k = 0; k < width && any(stops); ++k) {
        if (lane(stopped, k) == 0) continue;
        ScoutEnd& end = ends.emplace_back();
        end.slot = (group * width) + k;
        end.value = infinity;
        if (lane(bound_for, k) >= 0) {
          end.value = orders.known[static_cast<std::size_t>(lane(bound_for, k))].value;
        } else if (lane(has_point, k) > 0) {
          end.point = squad.point(k);
          end.value = lane(now.value, k);
          end.rounding = lane(now.rounding, k);
          end.n_iterations = static_cast<int>(lane(now.n_iterations, k));
          end.converged = lane(converges, k);
        }
      }
      is_out_[group] -= stopped;
      squad.go_on(stops);
    }
  }

 private:
  /// The index of the known optimum that each lane is bound for, or -1.
  static Real destination(const Standing<Real>& now, const Orders& orders) {
    using namespace lanewise;
    const Block<Real> psi = now.uniquenesses;
    const Real slack = -orders.slack;
    Real found = -1;
    for (int k = 0; const KnownOptimum& each : orders.known) {
      const Block<double> centre = block_of(each.uniquenesses);
      const Block<double> radius = block_of(each.radius);
      Totals<Real> excess;
      for_each_row<Real>(psi.rows, [&](auto row) {
        row.of(excess) = max(row.of(excess), mul_add(slack, row(radius), abs(row(psi) - row(centre))));
      });
      const Mask is_above = now.value + now.rounding > each.value - same_value;
      found = select(found < 0 && is_above && excess.maximum() <= 0, k++, found);
    }
    return found;
  }

  typename Squad::Shared shared_;
  std::array<std::optional<Squad>, size / width> squads_;
  /// 1 in the lanes that have a scout.
  std::array<Real, size / width> is_out_;
};

}  // namespace efakit
