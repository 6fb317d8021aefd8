// The two passes over scaled data z, whose rows carry the roots u of their weights.
#pragma once

#include "data/blocks.hpp"

namespace efakit {

/// The lower triangle of [z u]'[z u]: the cross-products, with the weighted sums in row p.
[[nodiscard]] MatrixXd bordered_gram(const ScaledData& z);

/// For each column of z, over the values that it has.
struct ColumnSums {
  /// The weight of the rows that lack the column.
  VectorXd lost;
  /// u'z
  VectorXd first;
  /// z'z
  VectorXd second;
};

[[nodiscard]] ColumnSums column_sums(const ScaledData& z);

}  // namespace efakit
