#pragma once

#include "rotation/objective.hpp"

namespace efakit::rotation {

/// -(sum(l^4) - kappa sum_j s_j^2) / 4 over orthogonal rotations, where s holds the columns' sums of squares.
/// The rows lie across the lanes, and are rotated and summed in T. Each plane's curvature is exact.
template <class T>
class OrthomaxSurface final : public Surface<double> {
 public:
  OrthomaxSurface(const MatrixXd& unrotated, double kappa);

  double move_to(Block<double> transformation) override;
  void gradient(Block<double> out) override;
  void curvature(PairBlocks<double> out) override;

 private:
  using Rows = Lanes<T>;

  /// moments_ = F'G over the rows, where terms(l, kappa s, f, g) sets f and g from a loading and its column.
  template <class Terms>
  void sum_products(const Terms& terms);

  double kappa_;
  Geometry geometry_;
  MatrixXd gram_;
  MatrixXd transformation_;
  Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic> transposed_;
  VectorXd sums_;
  MatrixXd moments_;
  Arena<Rows> arena_;
  /// A' and L', each m x (p / width), padded with zeros.
  Block<Rows> unrotated_;
  Block<Rows> loadings_;
  Block<Rows> left_;
  Block<Rows> right_;
  Block<Rows> products_;
};

}  // namespace efakit::rotation
