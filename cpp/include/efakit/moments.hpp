#pragma once

#include "efakit/findings.hpp"
#include "efakit/matrix.hpp"

namespace efakit {

/// What a sample needs to know of its rows' sampling weights v and frequencies f.
struct WeightSummary {
  /// Whether there are sampling weights. Without them v is 1.
  bool is_sampling = false;
  /// sum(f): the number of observations.
  double count = 0;
  /// sum(f v^2) / sum(f v). In a sample, whose weights sum to n, this is Kish's (1965) design effect.
  double weighted_mean = 1;
  /// Of v as it was given: they tell whether it looks like counts.
  double smallest = 1;
  double largest = 1;
  bool is_whole = true;
};

/// What a Pearson sample needs to know of some rows, in O(p^2) memory. Measure blocks of rows
/// anywhere, merge the results in any grouping, and pass the total to Sample::from_moments.
/// Only complete rows are measured; the others are counted. A default Moments has no rows.
struct Moments {
  /// The sum of weight times frequency over the complete rows.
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
  /// What was suspect in the values: of each kind of finding, the first block's.
  Findings findings;
};

/// `block` has observations in rows. `weights` and `frequencies` are as in SampleOptions. Give every block's
/// weights on one scale.
[[nodiscard]] EFAKIT_API Moments moments_of(DataView block, const Vector& weights = {},
                                            const Vector& frequencies = {});

/// The moments of the rows of both.
[[nodiscard]] EFAKIT_API Moments merge(Moments first, const Moments& second);

}  // namespace efakit
