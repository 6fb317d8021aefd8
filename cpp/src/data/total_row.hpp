#pragma once

#include "data/missing_codes.hpp"

namespace efakit {

/// That a row at the top or the bottom holds the sums of the others, if one does.
[[nodiscard]] Findings total_findings(const MeasuredRows& measured);

}  // namespace efakit
