// Matrix products. `out` has the result's size already and does not overlap an operand. Small and
// thin products allocate nothing; large ones are threaded.
#pragma once

#include "linalg/dense.hpp"

namespace efakit {

enum class Into : unsigned char { assign, add, subtract };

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
/// Copies the lower triangle over the upper one.
void mirror_lower(Out square);

[[nodiscard]] MatrixXd multiply(In a, In b);
[[nodiscard]] MatrixXd cross(In a, In b);
[[nodiscard]] MatrixXd outer(In a, In b);

}  // namespace efakit
