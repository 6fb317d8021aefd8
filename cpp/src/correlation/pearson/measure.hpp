// Means, deviations and correlations in one pass, whatever the units and offsets of the columns.
#pragma once

#include <optional>

#include "data/blocks.hpp"
#include "efakit/moments.hpp"

namespace efakit {

/// Empty if a used row holds NaN or infinity.
[[nodiscard]] std::optional<Moments> measure_matrix(DataView data, const UsedRows& rows);

/// Leaves `corr` empty. Each column is measured over the values that it has, and `n_missing` is the
/// weight of the rows that lack it. Empty if a used row holds infinity.
[[nodiscard]] std::optional<Moments> measure_columns(DataView data, const UsedRows& rows);

/// From the lower triangle of a bordered Gram matrix, or of a multiple of one.
[[nodiscard]] Matrix correlations_from(const MatrixXd& gram);

/// The correlations of data that are already standardised.
[[nodiscard]] Matrix correlations_of(const ScaledData& z);

}  // namespace efakit
