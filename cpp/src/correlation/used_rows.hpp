#pragma once

#include "correlation/state.hpp"

namespace efakit {

/// Makes these the state's rows, with sampling weights scaled so that they sum to n.
void use_rows(Sample::State& state, UsedRows rows);

}  // namespace efakit
