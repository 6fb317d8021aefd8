#pragma once

#include <memory>

#include "rotation/criterion.hpp"
#include "rotation/geometry.hpp"
#include "rotation/problem.hpp"

namespace efakit::rotation {

/// A criterion of A T as a function of T, with derivatives in the coordinates of a Geometry, in either
/// precision.
template <class Real>
class Surface {
 public:
  /// `precision` is the value's relative rounding error, for each unit of T's sum of squares.
  Surface(const MatrixXd& unrotated, double precision)
      : n_factors_(unrotated.cols()), is_costly_(unrotated.size() > 4096), precision_(precision) {}
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;
  virtual ~Surface() = default;

  [[nodiscard]] Index n_factors() const { return n_factors_; }
  /// Whether an evaluation dwarfs a checkpoint.
  [[nodiscard]] bool is_costly() const { return is_costly_; }
  [[nodiscard]] double precision() const { return precision_; }
  /// Whether it is computed in single precision.
  [[nodiscard]] bool is_rough() const { return precision_ >= epsilon_of<Scout>; }

  /// Makes `transformation` admissible and returns the value there: infinity if its factors have collapsed.
  virtual Real move_to(Block<Real> transformation, bool wants_curvature) = 0;
  /// These describe the T last moved to. curvature() comes after gradient(), and only if it was wanted.
  virtual void gradient(Block<Real> out) = 0;
  virtual void curvature(PairBlocks<Real> out) = 0;

 private:
  Index n_factors_;
  bool is_costly_;
  double precision_;
};

/// The precision of a Surface that is computed in T. Doubles allow for 64 roundings. In single precision that
/// would let a descent climb, and a step that is refused in error only ends the scouting early.
template <class T>
inline constexpr double precision_of = sizeof(T) == sizeof(double) ? 64 * epsilon : epsilon_of<Scout>;

/// The surface of any Criterion, computed in T. It goes through the rows in strips, each of which is rotated,
/// evaluated and summed while it is in the cache.
template <class Real, class T>
class ObjectiveOf final : public Surface<Real> {
  using Rows = Block<Lanes<T>>;

 public:
  ObjectiveOf(const Sources& unrotated, std::unique_ptr<Criterion> criterion, Oblique oblique);

  Real move_to(Block<Real> transformation, bool wants_curvature) override;
  void gradient(Block<Real> out) override;
  void curvature(PairBlocks<Real> out) override;

 private:
  /// The part of unrotated_ or target_ that belongs to a strip.
  [[nodiscard]] Rows part(Rows all, Index strip) const;
  /// Sets `sums` to a'b for the first strip, and adds it for the others.
  void sum_products(Rows a, Rows b, Index strip, Block<Real> sums);
  void find_column_squares(Block<Real> transformation);

  std::unique_ptr<Criterion> criterion_;
  GeometryOf<Real> geometry_;
  Index n_strips_;
  /// What the rows that only pad add to the value.
  double padding_value_;
  Arena<Lanes<T>> arena_;
  Rows unrotated_;
  Rows target_;
  Strip<T> strip_;
  /// For one problem in single precision: T, spread over the lanes.
  Rows rounded_;
  Rows products_;
  /// All m x m: A'A, L'(df/dL) and (L o L)'(d2f/dL2).
  Block<Real> gram_;
  Block<Real> moments_;
  Block<Real> spread_;
};

using Objective = ObjectiveOf<double, double>;

template <class Real = double, class T = double>
[[nodiscard]] ObjectiveOf<Real, T> objective_of(const Problem& problem) {
  return {problem.loadings(), problem.traits().criterion(problem), problem.oblique()};
}

}  // namespace efakit::rotation
