#pragma once

#include <optional>
#include <string_view>

#include "efakit/sample.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// The usual mark of collinearity, on the diagonal of R^-1: the other variables explain over nine tenths of
/// one.
inline constexpr double collinear_inflation = 10;

/// R^-1 = F'F, with F the inverse of R's lower Cholesky factor.
struct CorrelationInverse {
  MatrixXd factor;
  /// The diagonal of R^-1: 1 / (1 - squared multiple correlation).
  VectorXd diagonal;
  double log_determinant = 0;

  [[nodiscard]] MatrixXd matrix() const;
  [[nodiscard]] bool is_collinear() const { return diagonal.maxCoeff() > collinear_inflation; }
};

/// A variable that the others predict to within this share of its variance depends on them. A total that
/// was stored as float32 is this close.
inline constexpr double dependence = 1e-11;

/// Empty if the correlation matrix is singular or indefinite, as that of a wide sample always is.
[[nodiscard]] std::optional<CorrelationInverse> try_invert(const Sample& sample,
                                                           double least_unexplained = dependence);

/// Throws InputError instead, saying that `purpose` (such as "GLS") needs the inverse and naming the
/// cause: too few rows, the set of dependent columns, or the smallest eigenvalue.
[[nodiscard]] CorrelationInverse invert(const Sample& sample, std::string_view purpose,
                                        double least_unexplained = dependence);

/// R's lower Cholesky factor. Empty unless R is definite by a wide margin.
[[nodiscard]] std::optional<MatrixXd> sound_factor(const Sample& sample);

/// ln|R|, at half the cost of the inverse. Throws as invert() does.
[[nodiscard]] double log_determinant(const Sample& sample, std::string_view purpose);

}  // namespace efakit
