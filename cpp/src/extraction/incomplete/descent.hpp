#pragma once

#include <optional>
#include <vector>

#include "extraction/incomplete/likelihood.hpp"

namespace efakit {

/// The lower bounds of the uniquenesses, which follow the solution because there is no R for them to follow.
struct RowBounds {
  /// The caller's one share of the variance, if any.
  std::optional<double> fixed;
  /// The variables that are held at the median uniqueness of the others.
  std::vector<Index> thin;
};

struct RowOptimum {
  RowModel point;
  /// What each variable's mean square would be expected to be if it had no gaps. It is the model's variance,
  /// unless a Heywood bound holds that up.
  VectorXd variances;
  VectorXd bounds;
  double value = 0;
  double gradient_norm = 0;
  int n_iterations = 0;
  bool converged = false;
};

/// L-BFGS from `start`, until the scaled gradient is within `tolerance` as it is for complete rows.
[[nodiscard]] RowOptimum descend_on_rows(RowLikelihood& likelihood, const RowBounds& rule, RowModel start,
                                         double tolerance, int max_iterations);

}  // namespace efakit
