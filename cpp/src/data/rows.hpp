// Which rows of the data a sample uses, and with what weights.
#pragma once

#include <vector>

#include "efakit/sample.hpp"

namespace efakit {

struct UsedRows {
  Index count = 0;
  /// The sum of the weights.
  double weight = 0;
  WeightSummary weights;
  /// The rows' positions in the data, ascending. Empty if every row is used.
  std::vector<Index> positions;
  /// The square root of each used row's weight. Empty if every row counts once.
  Vector root_weights;

  [[nodiscard]] Index position(Index row) const { return positions.empty() ? row : positions.data()[row]; }
  [[nodiscard]] double root_weight(Index row) const {
    return root_weights.empty() ? 1 : root_weights.data()[row];
  }
};

/// Ordered so that a policy uses the rows up to some kind.
enum class RowKind : unsigned char { complete, incomplete, empty, infinite };
using RowKinds = std::vector<RowKind>;

[[nodiscard]] RowKinds classify_rows(DataView data);

/// The rows of positive weight whose kind is at most `worst`. Empty `weights` are ones, and empty
/// `kinds` are complete. RowWeights::select checks and summarises the weights too.
[[nodiscard]] UsedRows select_rows(Index n_rows, const Vector& weights, const RowKinds& kinds = {},
                                   RowKind worst = RowKind::complete);

}  // namespace efakit
