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

/// For weights w_jk = k_j k_k, the diagonal of U is free, and all follows from p x p matrices.
struct SeparableParts {
  explicit SeparableParts(const Estimator& estimator);

  /// The square roots of k.
  VectorXd roots;
  /// B = A (A'K A)^-1/2, and V = K^1/2 B, whose columns are orthonormal.
  MatrixXd basis;
  MatrixXd directions;
  /// F with F'F = (P o P)^-1, where P = I - V V'.
  MatrixXd whitener;
};

/// rows <- rows F' for a lower triangular F.
void whiten(const MatrixXd& lower, Out rows);

}  // namespace efakit
