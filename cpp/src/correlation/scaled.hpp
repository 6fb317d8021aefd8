#pragma once

#include "correlation/state.hpp"
#include "data/blocks.hpp"

namespace efakit {

/// The sample's data as Z with R = Z'Z, where a missing value is its column's mean.
[[nodiscard]] ScaledData standardized(const Sample::State& state);

}  // namespace efakit
