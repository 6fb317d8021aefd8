// The starts after the first, and which of their ends are converged.
#pragma once

#include <functional>
#include <vector>

#include "extraction/schedule.hpp"
#include "extraction/scouts.hpp"
#include "extraction/search.hpp"

namespace efakit {

/// The optima that a search has reached.
class Survey {
 public:
  /// Takes a point, and the steps that led to it, down to a minimum.
  using Converge = std::function<Optimum(Parameters, int)>;

  Survey(Optimum first, Converge converge);

  /// Converges from there, and keeps the end if it is new.
  void converge(Parameters point, int n_iterations);

  /// Makes further starts, each as soon as a slot is free. `unexplained` and `next_factors` are as for
  /// Restarts.
  void explore(const Criterion& criterion, Bounds& bounds, const SearchOptions& options,
               const VectorXd& unexplained, MatrixXd next_factors);

  [[nodiscard]] BestOptimum result() &&;

 private:
  void follow_up(const Criterion& criterion, Optimum& found);
  void remember(const Optimum& optimum);
  [[nodiscard]] Orders orders(Formula formula, const Schedule& schedule, const Stopping& stopping) const;
  [[nodiscard]] double unit() const;

  Converge converge_;
  Optimum best_;
  /// By ascending value.
  std::vector<KnownOptimum> known_;
  /// Whether some point has converged to the best value once more, as happens along a flat valley.
  bool has_tied_ = false;
};

}  // namespace efakit
