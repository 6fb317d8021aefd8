// Near 0, each kind of correlation is the mean product of some scores of the two variables.
#pragma once

#include "correlation/ordinal/selection.hpp"
#include "efakit/sample.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// The values for Pearson's correlation, the midranks for Spearman's, and for an ordinal item the mean of its
/// normal variable within each category.
class NullScores {
 public:
  /// Views `sample`, which holds its rows.
  explicit NullScores(const Sample& sample);

  /// For each used row, with mean 0 and mean square 1 under the weights. A blank is NaN.
  [[nodiscard]] ArrayXd of(Index column) const;

 private:
  const Sample& sample_;
  DataView data_;
  RowSelection rows_;
};

/// The rows that the sample uses, with their weights unless all are 1.
[[nodiscard]] RowSelection used_rows(const Sample& sample);

}  // namespace efakit
