// Samples like the user's, but of independent variables, or of ones that share just some factors.
#pragma once

#include <functional>

#include "efakit/sample.hpp"
#include "linalg/dense.hpp"
#include "runtime/random.hpp"

namespace efakit {

struct NullModel {
  /// p, or fewer where a smaller matrix has the same nonzero eigenvalues.
  Index size = 0;
  /// The rough cost of a draw.
  double flops = 0;
  /// Fills the lower triangle of a size x size matrix. It owns a workspace: give each thread a copy.
  std::function<void(Random&, MatrixXd&)> draw;
};

/// Whether the rows show tails so heavy that chance correlations are far from normal.
[[nodiscard]] bool has_heavy_tails(const Sample& sample);

/// The correlation matrix of `n_obs` independent normal rows.
[[nodiscard]] NullModel normal_null(Index n_variables, double n_obs);

/// The same for rows that follow a model of uncorrelated factors.
[[nodiscard]] NullModel normal_null(const MatrixXd& loadings, const VectorXd& uniquenesses, double n_obs);

/// The sample's own kind of correlation, after shuffling each column among the rows that have it.
/// The sample must have its data.
[[nodiscard]] NullModel permutation_null(const Sample& sample);

}  // namespace efakit
