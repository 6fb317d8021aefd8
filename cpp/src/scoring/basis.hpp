#pragma once

#include <optional>

#include "model/kept.hpp"

namespace efakit {

/// Empty if scores need more of R: those of ordinal items, and those of rows with gaps where the sample's
/// policy expects some and R^-1 fills them.
[[nodiscard]] std::optional<ScoreBasis> score_basis(const Fit& fit);

/// Whether the scores of principal components need R, for the same two reasons.
[[nodiscard]] bool components_score_by_matrix(const Sample& sample);

}  // namespace efakit
