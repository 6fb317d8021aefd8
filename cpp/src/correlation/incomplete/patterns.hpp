// The incomplete rows of the data, grouped by which values they lack.
#pragma once

#include <vector>

#include "data/blocks.hpp"
#include "linalg/cholesky.hpp"

namespace efakit {

struct Pattern {
  std::vector<Index> gaps;
  double weight = 0;
  /// One column [z; sqrt(weight)] for each row, with zeros in the gaps. Many rows are replaced by
  /// p + 1 columns that have the same cross-products.
  MatrixXd rows;
};

/// Writes the inverse of the gaps' block of `precision`, and returns that block's log determinant.
inline double conditional_covariance(const std::vector<Index>& gaps, const MatrixXd& precision, Out out) {
  for (Index b = 0; b < out.cols(); ++b) {
    for (Index a = b; a < out.rows(); ++a) out(a, b) = precision(gaps[a], gaps[b]);
  }
  return invert_definite(out);
}

/// The rows that have one pattern.
struct RowGroup {
  std::vector<Index> gaps;
  UsedRows rows;
};

/// Of the used rows whose kind is `least` or worse, in order of first appearance.
[[nodiscard]] std::vector<RowGroup> find_groups(const ScaledData& z, const RowKinds& kinds, RowKind least);

/// Writes what Pattern::rows holds, which has packed_size() columns. `z` must fill its gaps, and is
/// left reading the group's rows.
void pack_group(ScaledData& z, const RowGroup& group, Out out);
[[nodiscard]] Index packed_size(const RowGroup& group, Index n_variables);

/// The incomplete rows. `z` must fill its gaps.
[[nodiscard]] std::vector<Pattern> group_by_pattern(const ScaledData& z, const RowKinds& kinds);

}  // namespace efakit
