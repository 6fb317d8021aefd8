// Matrix products. `out` has the result's size already and does not overlap an operand. Small and
// thin products allocate nothing; large ones are threaded.
#pragma once

#include "kernels/views.hpp"

namespace efakit {

/// A B
void multiply(In a, In b, Out out, Into into = Into::assign);
/// A'B
void cross(In a, In b, Out out, Into into = Into::assign);
/// A B'
void outer(In a, In b, Out out, Into into = Into::assign);

/// The lower triangle of A'A or A A'. Elements above the diagonal may be overwritten.
void cross_lower(In a, Out out, Into into = Into::assign);
void outer_lower(In a, Out out, Into into = Into::assign);
/// The same for A B', whose result may have more rows than columns.
void outer_lower(In a, In b, Out out, Into into = Into::assign);

}  // namespace efakit
