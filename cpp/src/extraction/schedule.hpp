// Which starts a search makes after the first, and when it has made enough.
#pragma once

#include <optional>
#include <vector>

#include "efakit/fit.hpp"
#include "extraction/restarts.hpp"

namespace efakit {

class Schedule {
 public:
  /// `n_starts` counts the first, and may be automatic.
  Schedule(Formula formula, Index n_variables, Index n_factors, int n_starts);

  /// The kind of start to make now, if any. Another may be due once more have ended.
  [[nodiscard]] std::optional<Restart> next();
  void record_end(Restart kind, double value);
  /// Ends under `hit_below` have reached the best optimum.
  void record_best(double hit_below, bool has_gained, bool has_rivals);

  /// Whether starts are cheap and their number is free. Many short looks then find more than a few long ones.
  [[nodiscard]] bool is_hasty() const { return in_lanes_ && n_starts_ == automatic; }
  [[nodiscard]] bool has_enough_hits() const { return n_hits_ >= enough_hits(); }
  [[nodiscard]] int n_under_way() const { return n_made_ - n_ended_; }

 private:
  [[nodiscard]] bool wants_more() const;
  [[nodiscard]] Restart kind() const;
  [[nodiscard]] bool all_agree() const { return !has_rivals_ && n_hits_ == std::ssize(independent_ends_); }
  [[nodiscard]] Index enough_hits() const;

  /// So many starts are made at least and at most, and so many in a row may fail to gain.
  struct Limits {
    int least;
    int most;
    int patience;
  };

  Formula formula_;
  Index n_variables_;
  int n_starts_;
  bool in_lanes_;
  Limits limits_;
  int n_made_ = 0;
  int n_ended_ = 0;
  int n_made_at_gain_ = 0;
  std::vector<double> independent_ends_;
  Index n_hits_ = 0;
  bool has_rivals_ = false;
};

}  // namespace efakit
