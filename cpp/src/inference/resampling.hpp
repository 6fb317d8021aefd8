#pragma once

#include <vector>

#include "efakit/sample.hpp"
#include "linalg/dense.hpp"
#include "runtime/random.hpp"

namespace efakit {

/// Draws samples of the same size and kind as a given one: from its rows with replacement, as frequency
/// weights, or if it has no rows from the normal distribution with its covariance matrix.
class Resampler {
 public:
  /// Views `sample`. Throws InputError if it cannot be redrawn. Without `keep_units`, a draw may lose
  /// the variables' units.
  Resampler(const Sample& sample, bool keep_units);

  [[nodiscard]] bool is_parametric() const { return weights_.empty(); }
  /// Throws InputError if the draw is degenerate, as with a constant column.
  [[nodiscard]] Sample draw(Random& random) const;

 private:
  void prepare_rows();
  void prepare_matrix(bool keep_units);
  [[nodiscard]] Vector counts_by_observation(Random& random) const;
  [[nodiscard]] Vector counts_by_row(Random& random) const;

  const Sample& sample_;
  /// How many observations each row stands for.
  Vector weights_;
  /// Survey weights, under which each row is one observation and takes its weight along.
  Vector carried_;
  /// The running totals of the weights. Empty if every weight is 1.
  std::vector<double> totals_;
  double n_draws_ = 0;
  /// A square root of the covariance matrix.
  MatrixXd root_;
};

}  // namespace efakit
