// What chance alone would do to a sample's correlations, and whether the normal model describes it.
#include <algorithm>
#include <cmath>

#include "correlation/dimensions.hpp"
#include "correlation/scaled.hpp"
#include "correlation/state.hpp"
#include "data/segments.hpp"
#include "efakit/retention.hpp"
#include "retention/null_model.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// Up to this, the normal model's 5% of false alarms stays under about 7%, by simulation.
constexpr double largest_kurtosis_of_correlations = 0.3;

/// The mean over the variables of their excess kurtosis. A blank counts as the mean.
double mean_kurtosis(const Sample& sample) {
  constexpr Index side = 64;
  const ScaledData z = standardized(sample.state());
  const UsedRows& rows = *z.rows;
  MatrixXd buffer(side, side);
  double sum = 0;
  for_each_piece({.first = 0, .size = z.n_rows()}, side, [&](Span piece) {
    if (piece.first % (side * side) == 0) checkpoint();
    Eigen::Array<double, side, 1> of_rows = Eigen::Array<double, side, 1>::Zero();
    if (piece.size < side) buffer.setZero();
    for_each_piece({.first = 0, .size = z.n_cols()}, side, [&](Span columns) {
      z.pack(piece, columns, buffer);
      for (Index j = 0; j < columns.size; ++j)
        of_rows += buffer.col(j).head<side>().array().square().square();
    });
    // Each value came with the root of its weight, and so has that weight twice.
    for (Index k = 0; k < piece.size; ++k) sum += of_rows[k] / std::pow(rows.root_weight(piece.first + k), 2);
  });
  return (sum * std::pow(rows.weight - 1, 2) / (rows.weight * static_cast<double>(z.n_cols()))) - 3;
}

}  // namespace

// Under independence a correlation has the excess kurtosis k_i k_j / n, where k is that of a variable.
bool has_heavy_tails(const Sample& sample) {
  if (!sample.has_rows() || sample.summary().method == Correlation::spearman) return false;
  const double n = sample.state().rows.weight / design_effect(sample);
  return sample.state().mean_kurtosis.get([&] { return mean_kurtosis(sample); }) >
         std::sqrt(largest_kurtosis_of_correlations * n);
}

// Incomplete rows that were not kept, as from a stream, leave the normal model as the best there is.
bool needs_permutations(const Sample& sample) {
  if (sample.summary().method != Correlation::pearson) return true;
  return sample.has_rows() && (sample.summary().incomplete || has_heavy_tails(sample));
}

}  // namespace efakit
