#pragma once

#include <cstdint>
#include <utility>

#include "efakit/fit.hpp"
#include "efakit/matrix.hpp"

namespace efakit {

/// In the units, order and shape of the fit's own members.
struct StandardErrors {
  Matrix loadings;
  /// 0 on the diagonal, and everywhere after an orthogonal rotation.
  Matrix factor_correlations;
  Vector uniquenesses;
};

/// Sandwich errors of ML, ULS, principal axis, GLS and DWLS, or under normal theory those of ML from the
/// expected information. They allow for the estimated standard deviations, the normalisation and the
/// rotation. Throws InputError, saying why, where the theory does not hold.
[[nodiscard]] EFAKIT_API StandardErrors standard_errors(const Fit& fit);

/// Lower and upper limits of the factor correlations. They allow for the rotation's bias toward 0, which
/// leaves the estimate plus or minus its standard errors short of `level`. Throws as standard_errors() does.
[[nodiscard]] EFAKIT_API std::pair<Matrix, Matrix> factor_correlation_interval(const Fit& fit,
                                                                               double level = 0.95);

/// Whether standard_errors() takes so little, a few hundredths of a second, that a stored fit may keep them.
[[nodiscard]] EFAKIT_API bool errors_are_cheap(const Fit& fit);
/// Whether it takes at most a few seconds, so that a table may show them unasked.
[[nodiscard]] EFAKIT_API bool errors_are_affordable(const Fit& fit);

/// Each matrix has a column for every replicate that succeeded, holding its values column by column.
struct Replicates {
  Matrix loadings;
  Matrix factor_correlations;
  Matrix uniquenesses;
};

struct Bootstrap {
  Fit fit;
  Replicates replicates;
  StandardErrors standard_errors;
  /// Replicates that could not be fitted or did not converge. They are left out.
  Index n_failed = 0;
  /// Replicates with a uniqueness on its bound. They are kept.
  Index n_heywood = 0;
  /// Whether the sample had no rows to resample, so that its matrix was drawn under normality.
  bool is_parametric = false;
  Findings findings;
};

/// Refits `fit` to resamples of its rows, and aligns each solution with it. A sample without rows
/// needs n_obs, and is redrawn from the Wishart distribution.
[[nodiscard]] EFAKIT_API Bootstrap bootstrap(const Fit& fit, Index n_replications = 1000,
                                             std::uint64_t seed = 0);

struct Interval {
  Vector lower;
  Vector upper;
};

/// The central `level` of each row of one of the matrices of Replicates.
[[nodiscard]] EFAKIT_API Interval percentile_interval(DataView replicates, double level = 0.95);

/// For correlations: each estimate, plus or minus the distance from it that holds `level` of its replicates
/// (Hall 1988). Factor correlations are biased toward 0, and percentile limits would double that bias.
[[nodiscard]] EFAKIT_API Interval symmetric_interval(DataView replicates, const Matrix& correlations,
                                                     double level = 0.95);

}  // namespace efakit
