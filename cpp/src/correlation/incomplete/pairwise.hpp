#pragma once

#include "data/blocks.hpp"

namespace efakit {

/// Two variables over the rows that have both, in the units of z.
struct Pair {
  double weight = 0;
  /// NaN where one of the two is constant in those rows.
  double corr = 0;
  Eigen::Array2d mean;
  /// The weighted sums of squared deviations.
  Eigen::Array2d scatter;
};

/// It views `z`, which has columns of mean 0 and deviation near 1, and NaN for gaps.
class PairSums {
 public:
  explicit PairSums(const ScaledData& z);

  /// For i > j.
  [[nodiscard]] Pair pair(Index i, Index j) const;
  /// Of the rows that have variable j.
  [[nodiscard]] double weight_of(Index j) const { return sums_(j, z_.n_cols()); }

 private:
  const ScaledData& z_;
  MatrixXd sums_;
};

/// Each pair of variables over the rows that have both.
struct Pairs {
  /// NaN where one of the two is constant in those rows.
  Matrix corr;
  /// The observations of each pair and of each variable, in the lower triangle, and the fewest of a pair.
  MatrixXd counts;
  double n_obs = 0;
};

/// `z` is as for PairSums. If `counts` is empty, the weights count the observations.
/// Throws InputError if a pair has fewer than 3.
[[nodiscard]] Pairs measure_pairs(const ScaledData& z, MatrixXd counts);

}  // namespace efakit
