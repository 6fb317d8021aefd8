#pragma once

#include "data/missing_codes.hpp"
#include "efakit/sample.hpp"

namespace efakit {

/// That the correlation matrix is indefinite, if it is and the sample's own findings do not say so.
[[nodiscard]] Findings definiteness_findings(const Sample& sample);

/// The values and labels that are probably no answers, or out of order. `corr` is read only for labels.
[[nodiscard]] Findings value_findings(const MeasuredRows& measured, const Matrix& corr,
                                      const SampleOptions& options);

}  // namespace efakit
