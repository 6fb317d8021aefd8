// The inner loops of the symmetric eigensolver.
#pragma once

#include "kernels/views.hpp"

namespace efakit {

/// How many columns add_symmetric_product takes together. It is whole packets.
[[nodiscard]] Index symmetric_group_size();

/// y += A x from row and column `first` on, in one pass over the lower triangle, from its last column if
/// `backwards`. `first` and the number of columns are whole groups.
void add_symmetric_product(const MatrixXd& lower, Index first, bool backwards, const double* x, double* y);

struct SecularSum {
  double value;
  double derivative;
};

/// The sum of weight / (pole - x) over `count` poles, at x = origin + offset.
[[nodiscard]] SecularSum secular_sum(const double* poles, const double* weights, Index count, double origin,
                                     double offset);

}  // namespace efakit
