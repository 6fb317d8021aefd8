#pragma once

#include "efakit/fit.hpp"

namespace efakit {

/// T = n sum w e^2 over the pairs, brought to the mean and variance of a chi-square.
struct RobustTest {
  double chi2;
  /// The mean of T under the model, over the degrees of freedom.
  double scaling;
  /// The share of T that one unit of noncentrality stands for.
  double share;
  /// Whether a few rows or clusters carry nearly all of the sampling error.
  bool is_dominated;
};

/// For a converged fit by ML, ULS or DWLS that has rows and degrees of freedom. Throws InputError, saying
/// why, where there is no test.
[[nodiscard]] RobustTest robust_test(const Fit& fit);

}  // namespace efakit
