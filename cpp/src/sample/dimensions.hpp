// The units and the rank of the matrix that is analysed.
#pragma once

#include "efakit/sample.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// The units of a solution: ones, or the standard deviations. Throws InputError if their squares
/// cannot be represented.
[[nodiscard]] VectorXd units_of(const Sample& sample, bool standardize);

/// How many components the sample has: p, or one less than its rows if that is fewer.
[[nodiscard]] Index max_components(const Sample& sample);

}  // namespace efakit
