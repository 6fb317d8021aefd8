#pragma once

#include <memory>

#include "inference/robust/estimator.hpp"

namespace efakit {

/// The part of a change U in the correlations that the loadings can follow. With c = (w o U) A, its weighted
/// sum of squares is c' H0^- c, and the rest of the sum of w U^2 is left as misfit.
class Projection {
 public:
  virtual ~Projection() = default;

  /// A, or other columns with the same span: what (w o U) is to be multiplied by.
  [[nodiscard]] virtual const MatrixXd& basis() const = 0;
  [[nodiscard]] virtual Index n_coordinates() const = 0;
  /// Turns each row, which starts with a unit's products, into orthonormal coordinates of that part.
  virtual void to_coordinates(Out rows) const = 0;
};

/// A model that is not identified has a projection all the same.
[[nodiscard]] std::unique_ptr<Projection> projection_of(const Estimator& estimator);

/// Turns a row x into one whose sum of squares is x A^- x', for a semidefinite A.
class Whitener {
 public:
  Whitener() = default;
  explicit Whitener(MatrixXd semidefinite);

  /// rows <- rows C'^-1, where A = C C'. Columns past A's are left as they are.
  void apply(Out rows) const;

 private:
  /// C with only its diagonal blocks inverted. Inverting it all would cost as much again as factorising.
  MatrixXd factor_;
};

/// For weights w_jk = k_j k_k, the diagonal of U is free, and all follows from p x p matrices.
struct SeparableParts {
  explicit SeparableParts(const Estimator& estimator);

  /// The square roots of k.
  VectorXd roots;
  /// B = A (A'K A)^-1/2, and V = K^1/2 B, whose columns are orthonormal.
  MatrixXd basis;
  MatrixXd directions;
  /// Of P o P, where P = I - V V'.
  Whitener whitener;
};

}  // namespace efakit
