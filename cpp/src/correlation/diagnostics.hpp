#pragma once

#include "efakit/sample.hpp"

namespace efakit {

/// That the correlation matrix is indefinite, if it is and the sample's own findings do not say so.
[[nodiscard]] Findings definiteness_findings(const Sample& sample);

}  // namespace efakit
