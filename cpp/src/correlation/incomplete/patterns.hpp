// The incomplete rows of the data, grouped by which values they lack.
#pragma once

#include <vector>

#include "data/blocks.hpp"

namespace efakit {

struct Pattern {
  std::vector<Index> gaps;
  double weight = 0;
  /// One column [z; sqrt(weight)] for each row, with zeros in the gaps. Many rows are replaced by
  /// p + 1 columns that have the same cross-products.
  MatrixXd rows;
};

/// `z` must fill its gaps. Patterns come in order of first appearance.
[[nodiscard]] std::vector<Pattern> group_by_pattern(const ScaledData& z, const RowKinds& kinds);

}  // namespace efakit
