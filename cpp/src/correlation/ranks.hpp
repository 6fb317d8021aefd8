#pragma once

#include <vector>

#include "efakit/sample.hpp"

namespace efakit {

struct RankCorrelations {
  Matrix corr;
  std::vector<Ranks> ranks;
};

/// Spearman's correlations, as rank_or_ordinal_correlations gives them, and the ranks that they are of.
[[nodiscard]] RankCorrelations rank_correlations(DataView data, const Vector& weights);

}  // namespace efakit
