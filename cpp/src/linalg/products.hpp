// The products of kernels/products.hpp, and forms of them that allocate their result.
#pragma once

#include "kernels/products.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// Copies the lower triangle over the upper one.
void mirror_lower(Out square);

[[nodiscard]] MatrixXd multiply(In a, In b);
[[nodiscard]] MatrixXd cross(In a, In b);
[[nodiscard]] MatrixXd outer(In a, In b);

}  // namespace efakit
