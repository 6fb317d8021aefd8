// How many observations each pair of variables rests on. Counts are in a lower triangle, whose diagonal has
// each variable's own.
#pragma once

#include "correlation/state.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// Empty unless there are sampling weights: without them, a pair's weight is its count.
[[nodiscard]] MatrixXd counts_beside_weights(const Sample::State& state);

/// Names the pairs that rest on far fewer observations than the others, if there are any.
[[nodiscard]] Findings thin_pair_findings(const MatrixXd& counts);

}  // namespace efakit
