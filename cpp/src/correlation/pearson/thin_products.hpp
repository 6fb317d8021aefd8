// Products of scaled data Z with matrices of few columns.
#pragma once

#include <utility>

#include "correlation/pearson/data_tiles.hpp"

namespace efakit {

class ThinProducts {
 public:
  explicit ThinProducts(ScaledData z) : tiles_(std::move(z)) {}

  [[nodiscard]] Index n_cols() const { return tiles_.n_cols(); }
  /// out = Z' block, for a block with one row for each used row.
  void cross(In block, Out out) const;
  /// out = Z'Z block
  void gram_times(In block, Out out) const;

 private:
  DataTiles tiles_;
};

}  // namespace efakit
