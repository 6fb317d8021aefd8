#pragma once

#include "correlation/state.hpp"

namespace efakit {

/// Applies the pairwise, mean or FIML policy to rows that have gaps. The correlations are Pearson's.
void summarize_incomplete_rows(Sample::State& state);

}  // namespace efakit
