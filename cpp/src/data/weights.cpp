#include "data/weights.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "linalg/dense.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message like_counts{
    "weights_like_counts", Kind::data,
    "The weights are small whole numbers, as counts are, but weights= means sampling weights, under which "
    "each row is one observation. If they count identical rows, as in SPSS's WEIGHT BY, pass them as "
    "frequencies=. If not, divide them by their mean to end this warning.",
    "权重是较小的整数，像是频数，但 weights= 表示抽样权重，每行只算一个个案。若它们是相同个案的计数（如 SPSS "
    "的个案加权），请改用 frequencies=；否则将其除以平均值即可消除此警告。"};

// Keeps weighted sums of squares, and the reciprocal of the total, far from overflow.
constexpr double largest_total = 1e100;

// A table of counts has a rare cell. A survey's weights that count people run from the hundreds up.
constexpr double largest_rare_count = 10;

void check(Index n_rows, const Vector& values, const std::string& name) {
  if (values.empty()) return;
  if (std::ssize(values) != n_rows) {
    throw InputError(Kind::mismatch, "There are " + std::to_string(values.size()) + " " + name + " for " +
                                         std::to_string(n_rows) + " rows.");
  }
  const double total = map(values).sum();
  if (!std::isfinite(total) || map(values).minCoeff() < 0) {
    throw InputError("None of the " + name + " may be negative, missing or infinite.");
  }
  if (total > largest_total || (total > 0 && total < 1 / largest_total)) {
    throw InputError(Kind::scale,
                     "The " + name + " are too large or too small to compute with. Rescale them.");
  }
}

}  // namespace

RowWeights::RowWeights(Index n_rows, const Vector& sampling, const Vector& frequencies)
    : n_rows_(n_rows), sampling_(sampling), frequencies_(frequencies) {
  check(n_rows, sampling, "weights");
  check(n_rows, frequencies, "frequencies");
  if (!sampling.empty() && !frequencies.empty())
    products_ = to_vector(map(sampling).cwiseProduct(map(frequencies)));
}

const Vector& RowWeights::products() const {
  if (sampling_.empty()) return frequencies_;
  return frequencies_.empty() ? sampling_ : products_;
}

UsedRows RowWeights::select(const RowKinds& kinds, RowKind worst) const {
  UsedRows rows = select_rows(n_rows_, products(), kinds, worst);
  rows.weights.count = rows.weight;
  if (sampling_.empty() || rows.count == 0) return rows;
  WeightSummary& summary = rows.weights;
  summary = {.is_sampling = true, .weighted_mean = 0, .smallest = infinity, .largest = 0};
  for (Index k = 0; k < rows.count; ++k) {
    const auto row = static_cast<std::size_t>(rows.position(k));
    const double frequency = frequencies_.empty() ? 1 : frequencies_[row];
    const double weight = sampling_[row];
    summary.count += frequency;
    summary.weighted_mean += weight * (frequency * weight / rows.weight);
    summary.smallest = std::min(summary.smallest, weight);
    summary.largest = std::max(summary.largest, weight);
    summary.is_whole = summary.is_whole && weight == std::floor(weight);
  }
  return rows;
}

double scale_to_count(double& total, WeightSummary& weights) {
  if (!weights.is_sampling) return 1;
  const double factor = weights.count / total;
  total = weights.count;
  weights.weighted_mean *= factor;
  return factor;
}

WeightSummary pooled(const WeightSummary& first, const WeightSummary& second, double share) {
  return {.is_sampling = first.is_sampling || second.is_sampling,
          .count = first.count + second.count,
          .weighted_mean = std::lerp(first.weighted_mean, second.weighted_mean, share),
          .smallest = std::min(first.smallest, second.smallest),
          .largest = std::max(first.largest, second.largest),
          .is_whole = first.is_whole && second.is_whole};
}

bool is_valid(const WeightSummary& weights) {
  return weights.weighted_mean > 0 && std::isfinite(weights.weighted_mean) && weights.count >= 0 &&
         std::isfinite(weights.count);
}

Findings weight_findings(const WeightSummary& weights) {
  const bool is_like_counts =
      weights.is_whole && weights.largest > 1 && weights.smallest <= largest_rare_count;
  return is_like_counts ? Findings{like_counts()} : Findings();
}

}  // namespace efakit
