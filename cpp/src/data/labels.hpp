// Columns whose values 1, 2, ... stand for labels.
#pragma once

#include "data/missing_codes.hpp"

namespace efakit {

/// What is suspect in the order of `options.labels`.
[[nodiscard]] Findings label_findings(const MeasuredRows& measured, const Matrix& corr,
                                      const SampleOptions& options);

}  // namespace efakit
