// ML, ULS and DWLS all solve (w o e) A = 0, where e = R - AA' off the diagonal and w is a weight for each
// pair.
#pragma once

#include "efakit/fit.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// A fit on the scale of the correlations. Both square matrices have a zero diagonal.
struct Estimator {
  explicit Estimator(const Fit& fit);

  MatrixXd loadings;
  VectorXd uniquenesses;
  MatrixXd residuals;
  /// k, where w_jk = k_j k_k: 1 / psi for ML, and for ULS ones or the variances. Empty for DWLS.
  VectorXd factors;
  MatrixXd weights;

  /// H0, the derivative of -(w o e) A by A where e = 0. Element (j, a) of A has the index j + p a.
  [[nodiscard]] MatrixXd expected_hessian() const;
};

/// Whether the fit's errors and test come from its rows' influences, and not from normal theory.
[[nodiscard]] bool is_robust(const Fit& fit);

/// Whether they are those of Mplus's WLSMV and ULSMV.
[[nodiscard]] bool follows_wlsmv(const Fit& fit);

/// Whether the method solves equations that have a sandwich.
[[nodiscard]] bool has_sandwich(const FitOptions& options);

}  // namespace efakit
