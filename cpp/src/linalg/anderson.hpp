#pragma once

#include "linalg/dense.hpp"

namespace efakit {

/// Speeds up a fixed-point iteration x <- g(x) by extrapolating from its last steps
/// (Anderson 1965; Walker and Ni 2011). The caller checks that the proposal is valid and better.
class Anderson {
 public:
  Anderson(Index size, Index memory);
  /// Takes x and g(x), and replaces x with the next point to try.
  void advance(VectorXd& point, const VectorXd& image);
  void forget() { n_steps_ = -1; }

 private:
  MatrixXd image_changes_;
  MatrixXd residual_changes_;
  VectorXd last_image_;
  VectorXd last_residual_;
  Index n_steps_ = -1;
};

}  // namespace efakit
