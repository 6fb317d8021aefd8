// The units, the rank and the effective size of a sample.
#pragma once

#include "efakit/sample.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// Standard deviations from here to the reciprocal have fourth powers that are doubles. A constant has this
/// unit.
inline constexpr double smallest_unit = 1e-70;

/// The units of a solution: ones, or the standard deviations. Throws InputError if their squares
/// cannot be represented.
[[nodiscard]] VectorXd units_of(const Sample& sample, bool standardize);

/// How many components the sample has: p, or one less than its rows if that is fewer.
[[nodiscard]] Index max_components(const Sample& sample);

/// Whether the rows have sampling weights.
[[nodiscard]] bool has_survey_weights(const Sample& sample);

/// The sum of survey weights over the number of unweighted rows that would be as precise (Kish 1965).
/// For any other sample, 1.
[[nodiscard]] double design_effect(const Sample& sample);

}  // namespace efakit
