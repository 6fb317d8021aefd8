#pragma once

#include "efakit/retention.hpp"
#include "retention/null_model.hpp"
#include "runtime/parallel.hpp"

namespace efakit {

/// Throws InputError for options that no sample could use.
void validate(const ParallelOptions& options);

/// An eigenvalue that is zero to rounding, or negative, is no factor whatever its threshold.
inline constexpr double least_eigenvalue = 1e-10;

/// A row of descending eigenvalues for each replicate, whose random streams count from `first_stream`.
[[nodiscard]] MatrixXd null_eigenvalues(const NullModel& model, const ParallelOptions& options,
                                        Index first_stream, Progress progress);

/// Linear interpolation between order statistics. Reorders the values.
[[nodiscard]] double quantile_of(double* values, Index count, double quantile);

}  // namespace efakit
