#pragma once

#include <vector>

#include "efakit/sample.hpp"
#include "linalg/dense.hpp"
#include "runtime/random.hpp"

namespace efakit {

/// Sampling units to draw from with replacement, each of which stands for some number of identical ones.
class Urn {
 public:
  void add(Index unit, double multiplicity);

  [[nodiscard]] double size() const { return totals_.back(); }

  /// Adds `worth` to a unit's count for each time that it is drawn.
  void draw(Random& random, double n_draws, double worth, Vector& counts) const;

 private:
  std::vector<Index> units_;
  /// The running totals of the multiplicities.
  std::vector<double> totals_;
  bool is_even_ = true;
};

/// Draws samples of the same size and kind as a given one. Rows, or clusters within strata, are drawn with
/// replacement and keep their sampling weights. A sample without rows is drawn from the normal distribution
/// with its covariance matrix.
class Resampler {
 public:
  /// Views `sample`. Throws InputError if it cannot be redrawn. Without `keep_units`, a draw may lose
  /// the variables' units.
  Resampler(const Sample& sample, bool keep_units);

  [[nodiscard]] bool is_parametric() const { return strata_.empty(); }
  /// Throws InputError if the draw is degenerate, as with a constant column.
  [[nodiscard]] Sample draw(Random& random) const;

 private:
  void prepare_rows();
  void prepare_matrix(bool keep_units);
  [[nodiscard]] Vector draw_frequencies(Random& random) const;

  const Sample& sample_;
  std::vector<Urn> strata_;
  /// The number of observations behind a matrix.
  double n_draws_ = 0;
  /// A square root of the covariance matrix.
  MatrixXd root_;
};

}  // namespace efakit
