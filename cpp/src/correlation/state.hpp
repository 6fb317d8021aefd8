#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "data/rows.hpp"
#include "efakit/sample.hpp"

namespace efakit {

struct Sample::State {
  SampleSummary summary;
  SampleOptions options;
  std::optional<DataView> data;
  UsedRows rows;
  /// Null if no gap was ever seen in the data. Reweighted samples share it.
  std::shared_ptr<const RowKinds> kinds;
  bool deferred = false;
  std::vector<std::pair<Index, Index>> perfect_pairs;

  /// If deferred, written once under `forming`, before `formed` is set.
  mutable Matrix corr;
  mutable std::atomic<bool> formed{false};
  mutable std::mutex forming;
};

/// Computes the rest of a state from its data, its options and its kinds, if it has any.
void summarize_data(Sample::State& state);

/// Sets the means, deviations, size and correlations. Throws InputError for too few rows or a constant.
void adopt_moments(Sample::State& state, Moments moments);

/// Replaces an indefinite matrix with the nearest correlation matrix, if the options ask for that.
void smooth_on_request(Sample::State& state);

[[nodiscard]] Vector row_weights(const Sample::State& state);

}  // namespace efakit
