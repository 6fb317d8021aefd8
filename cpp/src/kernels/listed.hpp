// Products of a sparse vector with a panel: a matrix whose short columns are whole packets.
#pragma once

#include <cstdint>

#include "kernels/views.hpp"

namespace efakit {

/// The stored entries of a sparse vector.
struct Entries {
  const std::int32_t* places = nullptr;
  const double* values = nullptr;
  Index count = 0;
  /// Both arrays go on for at least so many more, which will be read next.
  Index lead = 0;
};

/// sum += values[e] panel.col(places[e]), over the entries e.
void gather_columns(Entries entries, In panel, double* sum);

/// panel.col(places[e]) += values[e] column, for each entry e.
void scatter_column(Entries entries, const double* column, Out panel);

}  // namespace efakit
