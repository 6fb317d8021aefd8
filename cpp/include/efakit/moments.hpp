#pragma once

#include "efakit/matrix.hpp"

namespace efakit {

/// What the precision of a sample depends on in its weights, beside their sum.
struct WeightSummary {
  /// sum(w^2) / sum(w)
  double weighted_mean = 1;
  /// Fractional weights cannot count copies of a row, so they are taken for a survey's.
  bool is_fractional = false;
};

/// What a Pearson sample needs to know of some rows, in O(p^2) memory. Measure blocks of rows
/// anywhere, merge the results in any grouping, and pass the total to Sample::from_moments.
/// Only complete rows are measured; the others are counted. A default Moments has no rows.
struct Moments {
  /// The sum of the weights of the complete rows.
  double weight = 0;
  Index n_complete = 0;
  /// Rows with some values missing. Wholly empty rows are not counted.
  Index n_incomplete = 0;
  /// For each column, how many of the incomplete rows lack it.
  Vector n_missing;
  /// The mean is origin + offset. Apart, they keep their digits when the data are far from zero.
  Vector origin;
  Vector offset;
  /// The root mean square deviation (ddof = 0). Exactly 0 for a constant column.
  Vector spread;
  /// Correlations, with zeros in the row and column of a constant.
  Matrix corr;
  WeightSummary weights;
};

/// `block` has observations in rows. `weights` are frequencies, one for each row, or empty.
[[nodiscard]] Moments moments_of(DataView block, const Vector& weights = {});

/// The moments of the rows of both.
[[nodiscard]] Moments merge(Moments first, const Moments& second);

}  // namespace efakit
