// The families that rotation methods fall into.
#pragma once

#include "efakit/rotation.hpp"

namespace efakit::rotation {

[[nodiscard]] bool has_target(RotationMethod method);

/// Whether the method is an orthomax rotation or, like promax, starts with one.
[[nodiscard]] bool is_orthomax(RotationMethod method);

/// The weight gamma of an orthomax method for p x m loadings.
[[nodiscard]] double orthomax_weight(RotationMethod method, Index n_variables, Index n_factors);

}  // namespace efakit::rotation
