#pragma once

#include <optional>

#include "efakit/count.hpp"
#include "efakit/matrix.hpp"
#include "efakit/sample.hpp"

namespace efakit {

/// The first k principal components of the correlation matrix, or of the covariance matrix.
struct Pca {
  Sample sample;
  bool standardize = true;
  Vector eigenvalues;
  /// p x k, of unit length. Each column sums to 0 or more.
  Matrix eigenvectors;
  /// Eigenvectors times root eigenvalues.
  Matrix loadings;
  /// Of the variables with the components.
  Matrix correlations;
  /// As in Fit.
  Findings choices;
};

/// With no count, all the components that the sample has: p, or for wide data at most n - 1.
[[nodiscard]] EFAKIT_API Pca pca(const Sample& sample, const std::optional<FactorCount>& n_components = {},
                                 bool standardize = true);

}  // namespace efakit
