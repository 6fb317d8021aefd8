// A sample views the caller's rows. This notices that they were edited before they are read again.
#pragma once

#include <atomic>
#include <cstdint>

#include "efakit/sample.hpp"

namespace efakit {

struct Seal {
  /// Of every `step`-th row. A step of 0 means no seal, as for a resample, which does not outlive its call.
  std::uint64_t checksum = 0;
  Index step = 0;
  /// How many RowsInUse there are, and whether the rows were checked since the first of them began.
  mutable std::atomic<int> n_users{0};
  mutable std::atomic<bool> is_checked{false};
};

/// For a state that has just been measured.
void seal_rows(Sample::State& state);

/// Throws InputError if the rows are not those that were measured.
void check_rows(const Sample::State& state);

}  // namespace efakit
