#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "correlation/seal.hpp"
#include "data/design.hpp"
#include "data/rows.hpp"
#include "efakit/sample.hpp"

namespace efakit {

/// A value that is computed when first read, by any thread.
template <class T>
class Lazy {
 public:
  template <class Compute>
  const T& get(const Compute& compute) const {
    if (is_known_) return value_;
    // Computed outside the lock, which a child that was forked meanwhile could never take.
    T value = compute();
    const std::scoped_lock lock(storing_);
    if (!is_known_) value_ = std::move(value);
    is_known_ = true;
    return value_;
  }

 private:
  mutable T value_{};
  mutable std::atomic<bool> is_known_{false};
  mutable std::mutex storing_;
};

class SparseRows;

struct Sample::State {
  SampleSummary summary;
  SampleOptions options;
  std::optional<DataView> data;
  /// What `data` views, if missing codes had to be replaced. Reweighted samples share it.
  std::shared_ptr<const Matrix> own_data;
  /// In place of `data`.
  std::shared_ptr<const SparseRows> sparse;
  Seal seal;
  UsedRows rows;
  /// What the sampling weights were multiplied by, so that they sum to n.
  double weight_scale = 1;
  SurveyDesign design;
  /// Null if no gap was ever seen in the data. Reweighted samples share it.
  std::shared_ptr<const RowKinds> kinds;
  bool deferred = false;
  std::vector<std::pair<Index, Index>> perfect_pairs;
  /// Of pairs whose correlations rest on too little.
  Findings pair_findings;

  /// The standard deviations with none of them 0. Empty unless a column is constant.
  Vector divisors;
  /// What was suspect in a matrix or in blocks of rows, which are not kept.
  Findings input_findings;

  /// Empty if deferred.
  Matrix corr;
  Lazy<Matrix> deferred_corr;
  Lazy<Matrix> precision_weights;
  Lazy<bool> is_indefinite;
  Lazy<double> mean_kurtosis;
  Lazy<double> eigenvalue_design_effect;
  Lazy<Findings> findings;
};

/// Computes the rest of a state from its data, its options and its kinds, if it has any.
void summarize_data(Sample::State& state);

/// Sets the means, deviations, size and correlations. Throws InputError for too few rows or a constant.
void adopt_moments(Sample::State& state, Moments moments);

/// Replaces an indefinite matrix with the nearest correlation matrix, if the options ask for that.
void smooth_on_request(Sample::State& state);

[[nodiscard]] Vector row_weights(const Sample::State& state);

}  // namespace efakit
