#pragma once

#include <memory>
#include <vector>

#include "rotation/criterion.hpp"
#include "rotation/geometry.hpp"

namespace efakit::rotation {

/// A criterion of A T as a function of T, with derivatives in the coordinates of a Geometry.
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
  virtual Real move_to(Block<Real> transformation) = 0;
  /// These describe the T last moved to; curvature() comes after gradient().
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

/// The surface of any Criterion.
template <class Real>
class ObjectiveOf final : public Surface<Real> {
 public:
  /// Views `unrotated`.
  ObjectiveOf(const MatrixXd& unrotated, std::unique_ptr<Criterion> criterion, Oblique oblique);

  Real move_to(Block<Real> transformation) override;
  void gradient(Block<Real> out) override;
  void curvature(PairBlocks<Real> out) override;

 private:
  std::vector<float> rounded_;
  Block<ScalarOf<Real>> unrotated_;
  std::unique_ptr<Criterion> criterion_;
  GeometryOf<Real> geometry_;
  Arena<Real> arena_;
  Block<Real> loadings_;
  Derivatives<Real> derivatives_;
  Block<Real> moments_;
  Block<Real> spread_;
};

using Objective = ObjectiveOf<double>;

}  // namespace efakit::rotation
