#include "extraction/schedule.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include "extraction/scouts.hpp"

namespace efakit {
namespace {

// An aimed start finds the optimum in which a factor to spare goes to one variable, whose basin is small.
// Where independent starts rarely reach the best optimum, there are very many optima, and a better one is
// likelier to be its neighbour. So the later starts stay near it.
constexpr std::array opening{Restart::pinned, Restart::heywood, Restart::aimed};
constexpr std::array middle{Restart::pinned, Restart::heywood, Restart::aimed,
                            Restart::pinned, Restart::heywood, Restart::steered};
constexpr std::array closing{Restart::pinned,  Restart::repinned, Restart::steered, Restart::heywood,
                             Restart::steered, Restart::repinned, Restart::steered, Restart::aimed};
constexpr int closing_from = 64;
// Where there are several optima, so many starts follow the last gain, however many have reached it.
constexpr int least_with_rivals = 32;

// A start that is under way counts for this share of its expected hit. Less keeps the lanes fuller.
constexpr double credit = 0.7;

}  // namespace

// Outside the lanes a start costs O(p^2 m), and one variable matters less the more there are.
Schedule::Schedule(Formula formula, Index n_variables, Index n_factors, int n_starts)
    : formula_(formula),
      n_variables_(n_variables),
      n_starts_(n_starts),
      in_lanes_(Scouts::fit_lanes(n_variables, n_factors)),
      limits_(n_variables <= 1000 ? Limits{4, 24, 8} : Limits{1, 7, 3}) {
  if (in_lanes_) limits_ = {Scouts::most_slots, 288, 200};
}

/// A better optimum whose basin is half as large escapes 10 hits with a chance of (2/3)^10, or 2%. One that
/// is a quarter as large escapes 20 with a chance of 1%. On real tables the likelihood's best optimum nearly
/// always has one of the largest basins, and that of least squares less often. With more variables the basins
/// are smaller.
Index Schedule::enough_hits() const {
  return std::max<Index>(formula_ == Formula::likelihood || all_agree() ? 10 : 20, n_variables_ / 3);
}

bool Schedule::wants_more() const {
  if (n_starts_ != automatic) return n_made_ + 1 < n_starts_;
  if (n_made_ < limits_.least) return true;
  if (n_made_ >= limits_.most || n_made_ - n_made_at_gain_ >= limits_.patience) return false;
  if (!in_lanes_) return has_rivals_;
  if (has_rivals_ && n_made_ - n_made_at_gain_ < least_with_rivals) return true;
  const double rate = static_cast<double>(n_hits_ + 1) / static_cast<double>(independent_ends_.size() + 1);
  return credit * rate * n_under_way() < static_cast<double>(enough_hits() - n_hits_);
}

Restart Schedule::kind() const {
  if (!in_lanes_ && n_made_ < limits_.most) return n_made_ % 2 == 0 ? Restart::exchanged : Restart::aimed;
  const auto place = static_cast<std::size_t>(n_made_);
  if (n_made_ < Scouts::most_slots) return opening[place % opening.size()];
  return n_made_ < closing_from ? middle[place % middle.size()] : closing[place % closing.size()];
}

std::optional<Restart> Schedule::next() {
  if (!wants_more()) return std::nullopt;
  const Restart chosen = kind();
  ++n_made_;
  return chosen;
}

void Schedule::record_end(Restart kind, double value) {
  ++n_ended_;
  if (is_independent(kind) && n_starts_ == automatic) independent_ends_.push_back(value);
}

void Schedule::record_best(double hit_below, bool has_gained, bool has_rivals) {
  if (has_gained) n_made_at_gain_ = n_made_;
  has_rivals_ = has_rivals;
  n_hits_ = std::ranges::count_if(independent_ends_, [&](double value) { return value < hit_below; });
}

}  // namespace efakit
