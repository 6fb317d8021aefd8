// Confidence limits from bootstrap replicates, or from standard errors.
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "correlation/ordinal/normal.hpp"
#include "efakit/description.hpp"
#include "efakit/uncertainty.hpp"
#include "inference/distributions.hpp"
#include "linalg/dense.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

/// The value at position share (n + 1) among n in order, which on average leaves that share of the
/// distribution below it.
double quantile(std::vector<double>& values, double share) {
  const auto count = static_cast<double>(values.size());
  const double position = std::clamp((share * (count + 1)) - 1, 0.0, count - 1);
  const auto below = values.begin() + static_cast<Index>(position);
  std::ranges::nth_element(values, below);
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), position - std::floor(position));
}

/// Calls limits(row, its replicates) for each row.
template <class Limits>
Interval row_by_row(DataView replicates, double level, const Limits& limits) {
  check_level(level);
  if (replicates.cols() == 0) throw InputError("An interval needs replicates.");
  Interval interval;
  std::vector<double> values(static_cast<std::size_t>(replicates.cols()));
  for (Index row = 0; row < replicates.rows(); ++row) {
    checkpoint();
    for (Index column = 0; double& value : values) value = replicates(row, column++);
    const auto [lower, upper] = limits(row, values);
    interval.lower.push_back(lower);
    interval.upper.push_back(upper);
  }
  return interval;
}

}  // namespace

Interval percentile_interval(DataView replicates, double level) {
  return row_by_row(replicates, level, [level](Index /*row*/, std::vector<double>& values) {
    return std::pair{quantile(values, (1 - level) / 2), quantile(values, (1 + level) / 2)};
  });
}

Interval symmetric_interval(DataView replicates, const Matrix& correlations, double level) {
  if (correlations.rows() * correlations.cols() != replicates.rows()) {
    throw InputError("The replicates need one row for each correlation.");
  }
  return row_by_row(replicates, level, [&](Index row, std::vector<double>& values) {
    const double estimate = correlations.data()[row];
    for (double& value : values) value = std::abs(value - estimate);
    const double reach = quantile(values, level);
    return std::pair{std::max(estimate - reach, -1.0), std::min(estimate + reach, 1.0)};
  });
}

std::pair<Matrix, Matrix> normal_interval(const Matrix& estimates, const Matrix& errors, double level) {
  check_level(level);
  if (estimates.rows() != errors.rows() || estimates.cols() != errors.cols())
    throw InputError(Kind::mismatch, "Each estimate needs one standard error.");
  const MatrixXd reach = normal_quantile((1 + level) / 2) * map(errors);
  return {to_matrix(map(estimates) - reach), to_matrix(map(estimates) + reach)};
}

}  // namespace efakit
