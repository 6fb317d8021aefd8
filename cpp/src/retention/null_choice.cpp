// What chance alone would do to a sample's correlations, and whether the normal model describes it.
#include <algorithm>
#include <cmath>

#include "correlation/dimensions.hpp"
#include "correlation/state.hpp"
#include "efakit/retention.hpp"

namespace efakit {
namespace {

// Beyond this, a thousand permutations take more than a few seconds.
constexpr Index most_screened_values = 1'000'000;
// Up to this, the normal model's 5% of false alarms stays under about 7%, by simulation.
constexpr double largest_kurtosis_of_correlations = 0.3;

/// Under independence a correlation has the excess kurtosis k_i k_j / n, where k is that of a variable.
bool has_heavy_tails(const Sample& sample, DataView data) {
  const UsedRows& rows = sample.state().rows;
  if (rows.count * data.cols() > most_screened_values) return false;
  double sum = 0;
  for (Index j = 0; j < data.cols(); ++j) {
    const double mean = map(sample.mean())[j];
    const double scale = 1 / map(sample.std_dev())[j];
    for (Index k = 0; k < rows.count; ++k) {
      const double z = (data(rows.position(k), j) - mean) * scale;
      const double term = rows.root_weight(k) * z * z;
      sum += term * term;
    }
  }
  const double kurtosis = (sum / (rows.weight * static_cast<double>(data.cols()))) - 3;
  const double n = rows.weight / design_effect(sample);
  return kurtosis > std::sqrt(largest_kurtosis_of_correlations * n);
}

}  // namespace

// Incomplete rows that were not kept, as from a stream, leave the normal model as the best there is.
bool needs_permutations(const Sample& sample) {
  if (sample.summary().method != Correlation::pearson) return true;
  const std::optional<DataView> data = sample.data();
  return data && (sample.summary().incomplete || has_heavy_tails(sample, *data));
}

}  // namespace efakit
