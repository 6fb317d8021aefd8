#pragma once

#include "rotation/layout.hpp"
#include "rotation/solver.hpp"

namespace efakit::rotation {

/// Minimises -(sum(l^4) - kappa sum_j (sum_i l_ij^2)^2) / 4 over orthogonal rotations, by turning each pair
/// of factors toward its own optimum in turn (Kaiser 1958). Unlike the usual SVD iteration, this cannot
/// oscillate. Each lane has a rotation of its own (layout.hpp).
template <class Real, class T>
class Sweeps {
  using Mask = MaskOf<Real>;

 public:
  /// Views the loadings.
  Sweeps(const Sources& unrotated, double kappa);

  /// Takes an orthogonal matrix, and the Solution::relaxation to go on with.
  void begin(Block<Real> transformation, double relaxation = 0);
  /// Sweeps in the lanes of the mask until the angles to come are under `tolerance`, or hardly shrink.
  void approach(double tolerance, Mask running);
  /// One sweep of exact turns.
  void sweep_once();
  /// Finds the value and the curvature.
  void measure();

  [[nodiscard]] Real value() const { return value_; }
  void read(Block<Real> transformation) const;
  /// After measure().
  void read(int index, Solution& solution) const;

 private:
  /// Of the sines of a sweep's angles.
  struct Progress {
    Real largest = 0;
    Real sum_of_squares = 0;
  };

  /// A whole sweep; its beginning; or the rest of one and the beginning of the next.
  enum class Span : unsigned char { whole, beginning, straddling };

  /// Skips angles under `negligible`.
  Progress sweep(Real negligible, Span span, bool is_exact);
  [[nodiscard]] Index pairs_at_once() const;
  void adapt_relaxation(const Progress& before, const Progress& now, int n_sweeps, Mask where);

  Real relaxation_ = 0;
  Real value_ = 0;
  Real curvature_ = 0;
  Mask has_converged_{};
  Sources sources_;
  double kappa_;
  double tolerance_ = infinity;
  Arena<Lanes<T>> arena_;
  /// A, where each lane holds a problem.
  Block<Lanes<T>> unrotated_;
  Block<Lanes<T>> loadings_;
  Block<Lanes<T>> transformation_;
};

}  // namespace efakit::rotation
