#pragma once

#include <functional>

#include "extraction/descent/secants.hpp"
#include "extraction/large/frame.hpp"

namespace efakit::large {

/// Minimises the likelihood over the scores by L-BFGS, with a Frame as its preconditioner.
class Descent {
 public:
  /// Views the likelihood. No position takes more steps than `max_iterations`.
  Descent(Likelihood& likelihood, int max_iterations);

  /// Renews the position's frame. False if that fails, as Frame::renew() does.
  [[nodiscard]] bool renew(Position& position);

  /// Descends in single precision from a position that was just renewed: to its optimum, or until that is
  /// clearly above `best`. False if a renewal fails, or `gives_up` says so after one.
  [[nodiscard]] bool approach(Position& position, double best,
                              const std::function<bool(const Position&)>& gives_up);

  /// Goes on in double precision, until the Minimizer is likely to accept the point at this tolerance.
  void polish(Position& position, double tolerance);

 private:
  /// Takes up to `n_steps` from a position whose gradient is in `gradient_`. Returns whether it has ended,
  /// because is_done() or because no step leads lower.
  bool run(Position& position, int n_steps, const std::function<bool()>& is_done);
  bool step(Position& position);

  Likelihood& likelihood_;
  int max_iterations_;
  Arena<double> arena_;
  SecantRing<double> secants_;
  MatrixXd gradient_;
  MatrixXd direction_;
  MatrixXd trial_;
  MatrixXd trial_gradient_;
};

}  // namespace efakit::large
