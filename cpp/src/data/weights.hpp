// Sampling weights and frequencies. A row's weight is their product.
#pragma once

#include "data/rows.hpp"
#include "efakit/findings.hpp"

namespace efakit {

class RowWeights {
 public:
  /// Views its arguments, either of which may be empty. Throws InputError unless they suit `n_rows` rows.
  RowWeights(Index n_rows, const Vector& sampling, const Vector& frequencies);

  /// Each row's weight as it was given. Empty if every row counts once.
  [[nodiscard]] const Vector& products() const;

  /// The rows of positive weight whose kind is at most `worst`, with the summary of their weights.
  [[nodiscard]] UsedRows select(const RowKinds& kinds = {}, RowKind worst = RowKind::complete) const;

 private:
  Index n_rows_;
  const Vector& sampling_;
  const Vector& frequencies_;
  Vector products_;
};

/// Scales sampling weights so that they sum to the number of observations. Returns the factor.
double scale_to_count(double& total, WeightSummary& weights);

/// The summary of the weights of two sets of rows, of which the second has `share` of the total.
[[nodiscard]] WeightSummary pooled(const WeightSummary& first, const WeightSummary& second, double share);

[[nodiscard]] bool is_valid(const WeightSummary& weights);

/// That sampling weights look like counts, if they do.
[[nodiscard]] Findings weight_findings(const WeightSummary& weights);

}  // namespace efakit
