// (X - 1 c') W for a W of few columns, in one pass over the caller's X. It allocates nothing.
#pragma once

#include "kernels/views.hpp"

namespace efakit {

/// X is n x p and W is p x m. Row i of the result is at out[i * m].
struct CentredProduct {
  const double* values;
  /// From one row of X to the next, or from one column to the next.
  Index stride;
  Index n;
  Index p;
  Index m;
  const double* centres;
  const double* weights;
  Index weight_stride;
  double* out;
};

/// Each row of X is contiguous. Its result does not depend on the other rows.
void multiply_by_rows(const CentredProduct& product, Into into = Into::assign);
/// Each column of X is contiguous, and n is 8 or more.
void multiply_by_columns(const CentredProduct& product);

}  // namespace efakit
