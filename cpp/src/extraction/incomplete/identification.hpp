#pragma once

#include "extraction/incomplete/observed.hpp"

namespace efakit {

/// Throws InputError unless the places of the gaps leave enough to determine so many factors.
void check_identified(const ObservedValues& observed, Index n_factors);

/// The variables with so few values, beside the others, that their uniquenesses cannot be trusted.
[[nodiscard]] std::vector<Index> thin_variables(const ObservedValues& observed, Index n_factors);

}  // namespace efakit
