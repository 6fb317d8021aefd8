#pragma once

#include <memory>

#include "rotation/criterion.hpp"
#include "rotation/geometry.hpp"

namespace efakit::rotation {

/// A criterion of A T as a function of T, with derivatives in the coordinates of a Geometry.
class Objective {
 public:
  /// Views `unrotated`.
  Objective(const MatrixXd& unrotated, std::unique_ptr<Criterion> criterion, bool is_oblique);

  [[nodiscard]] Index n_factors() const { return unrotated_.cols(); }
  /// Whether an evaluation dwarfs a checkpoint.
  [[nodiscard]] bool is_costly() const { return unrotated_.size() > 4096; }
  /// Makes `transformation` admissible and returns the value there: infinity if its factors have collapsed.
  double move_to(MatrixXd& transformation);
  /// These describe the T last moved to; curvature() comes after gradient().
  void gradient(MatrixXd& out);
  void curvature(PairBlocks& out);

 private:
  const MatrixXd& unrotated_;
  std::unique_ptr<Criterion> criterion_;
  Geometry geometry_;
  MatrixXd loadings_;
  Derivatives derivatives_;
  MatrixXd moments_;
  MatrixXd spread_;
};

}  // namespace efakit::rotation
