// What a stored fit has in place of its rows, and of a large correlation matrix. There is no Eigen here.
#pragma once

#include <optional>

#include "efakit/statistics.hpp"
#include "efakit/uncertainty.hpp"

namespace efakit {

/// All that score weights take from R, under any rotation. A is the standardised unrotated loadings.
struct ScoreBasis {
  /// The diagonal of R^-1. Empty if there is no inverse.
  Vector inverse_diagonal;
  /// The regression weights W of the unrotated factors, W'R W, and A'Psi^-1 R Psi^-1 A. Components have none.
  Matrix regression;
  Matrix regression_covariance;
  Matrix weighted_covariance;
};

struct KeptOfMatrix {
  /// Empty if the sample had no correlations. Of a large sparse one, perhaps only the leading ones.
  Vector eigenvalues;
  std::optional<double> srmr;
  /// Unless the sample was matrix-free, and so was scored without R.
  std::optional<ScoreBasis> scores;
};

struct Kept {
  /// If they are robust, or the matrix is gone.
  std::optional<Statistics> statistics;
  /// Robust ones, of the fit's own rotation.
  std::optional<StandardErrors> errors;
  std::optional<KeptOfMatrix> of_matrix;
};

/// R takes 3 MB at this size, which is beyond the longest questionnaires. Above it R is not stored.
inline constexpr Index most_variables_with_matrix = 600;

/// Whether R is there, or would be formed from the rows by the analyses that read it.
[[nodiscard]] inline bool has_matrix(const Sample& sample) {
  return !sample.is_matrix_free() && (!sample.is_deferred() || sample.n_data_rows() > 0);
}

/// Null unless the fit was stored without its matrix.
[[nodiscard]] inline const KeptOfMatrix* kept_of_matrix(const Fit& fit) {
  return fit.kept && fit.kept->of_matrix ? &*fit.kept->of_matrix : nullptr;
}

/// Null unless it was stored without a matrix that its scores rested on.
[[nodiscard]] inline const ScoreBasis* kept_score_basis(const Fit& fit) {
  const KeptOfMatrix* kept = kept_of_matrix(fit);
  return kept != nullptr && kept->scores ? &*kept->scores : nullptr;
}

}  // namespace efakit
