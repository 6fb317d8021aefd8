#pragma once

#include "efakit/sample.hpp"
#include "linalg/decompositions.hpp"

namespace efakit {

/// The top eigenpairs of the correlation or covariance matrix, by the cheapest exact route for the
/// sample's shape. Past the rank of wide data, values and vectors are zero.
[[nodiscard]] Eigenpairs principal_components(const Sample& sample, Index count, bool standardize);

}  // namespace efakit
