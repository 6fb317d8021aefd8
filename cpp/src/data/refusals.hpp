// The ways in which data are refused, each worded once.
#pragma once

#include <optional>
#include <vector>

#include "data/rows.hpp"
#include "efakit/moments.hpp"

namespace efakit {

/// Refuses data with no columns, and a correlation or covariance matrix that was passed as data.
void check_shape(DataView data);

/// Refuses infinity in a row that has weight, naming its columns.
void check_finite(DataView data, const Vector& weights, const RowKinds& kinds);

/// Sets `n_incomplete` and `n_missing`, from the rows that have weight.
void count_gaps(DataView data, const Vector& weights, const RowKinds& kinds, Moments& moments);

/// Refuses columns that have no value at all, and any gap if `missing` is raise.
void check_gaps(const Moments& moments, Missing missing);

/// Refuses fewer than 3 observations.
void check_size(double weight, Index n_rows, Index n_deleted = 0);

/// Refuses constant columns, and deviations whose reciprocals are not doubles.
void check_spread(const Vector& spread);

/// Refuses columns that are constant only because rows were left out. Without `data`, any may be.
void check_spread_of_used_rows(const Vector& spread, std::optional<DataView> data);

/// For finite values whose differences overflow.
[[noreturn]] void refuse_magnitude(DataView data);

/// The j in [0, size) for which is_at_fault(j).
template <class Predicate>
std::vector<Index> columns_where(Index size, const Predicate& is_at_fault) {
  std::vector<Index> columns;
  for (Index j = 0; j < size; ++j) {
    if (is_at_fault(j)) columns.push_back(j);
  }
  return columns;
}

}  // namespace efakit
