#pragma once

#include "efakit/sample.hpp"
#include "linalg/decompositions.hpp"

namespace efakit {

/// The top eigenpairs of the correlation or covariance matrix, by the cheapest exact route for the
/// sample's shape. Past the rank of wide data, values and vectors are zero.
[[nodiscard]] Eigenpairs principal_components(const Sample& sample, Index count, bool standardize);

/// The units of a solution: ones, or the standard deviations. Throws InputError if their squares
/// cannot be represented.
[[nodiscard]] VectorXd units_of(const Sample& sample, bool standardize);

/// How many components the sample has: p, or n - 1 if that is fewer.
[[nodiscard]] Index max_components(const Sample& sample);

}  // namespace efakit
