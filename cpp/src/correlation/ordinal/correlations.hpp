#pragma once

#include <vector>

#include "efakit/sample.hpp"

namespace efakit {

struct CodedCorrelations {
  Matrix corr;
  /// Empty for Spearman's correlations.
  std::vector<Categories> categories;
  Findings findings;
};

/// Spearman, polychoric or mixed correlations, each on the rows that have both columns. Both triangles,
/// with exact ones on the diagonal. `weights` is empty or has one for each row, 0 to leave it out.
/// Throws InputError for a continuous column under polychoric, and for a pair that has no correlation.
[[nodiscard]] CodedCorrelations rank_or_ordinal_correlations(DataView data, const Vector& weights,
                                                             Correlation method);

struct CodedSample;

/// The same for coded columns, with NaN for a pair that has no correlation.
[[nodiscard]] Matrix correlations_of(const CodedSample& sample);

}  // namespace efakit
