#include "correlation/incomplete/incomplete.hpp"

#include <cmath>
#include <string>
#include <utility>

#include "correlation/incomplete/fiml.hpp"
#include "correlation/incomplete/pair_counts.hpp"
#include "correlation/incomplete/pairwise.hpp"
#include "correlation/pearson/measure.hpp"
#include "correlation/scaled.hpp"
#include "data/refusals.hpp"

namespace efakit {
namespace {

// The weight of the rows that have each column.
ArrayXd present(const Moments& columns) { return columns.weight - map(columns.n_missing).array(); }

ScaledData unit_columns(const Sample::State& state, const Moments& columns) {
  return {.data = *state.data,
          .rows = &state.rows,
          .centre = map(columns.origin) + map(columns.offset),
          .scale = map(columns.spread).cwiseInverse()};
}

Pairs check_pairs(Sample::State& state, const ScaledData& z) {
  Pairs pairs = measure_pairs(z, counts_beside_weights(state));
  state.pair_findings = thin_pair_findings(pairs.counts);
  return pairs;
}

// Everything, the deviations too, is that of the filled data.
void fill_with_means(Sample::State& state, Moments columns) {
  map(columns.spread).array() *= (present(columns) / columns.weight).sqrt();
  adopt_moments(state, std::move(columns));
  if (!state.deferred) state.corr = correlations_of(standardized(state));
}

// Each column's mean and deviation use all the values that it has.
void delete_pairwise(Sample::State& state, Moments columns) {
  Pairs pairs = check_pairs(state, unit_columns(state, columns));
  for (Index j = 0; j < pairs.corr.cols(); ++j) {
    for (Index i = j + 1; i < pairs.corr.rows(); ++i) {
      if (!std::isnan(pairs.corr(i, j))) continue;
      throw InputError(
          Kind::constant,
          "One of {columns} is constant in the rows that have both, so they have no correlation. "
          "Drop one of the two.",
          {j, i});
    }
  }
  const ArrayXd count = pairs.counts.diagonal();
  const Vector std_dev = to_vector(map(columns.spread).array() * (count / (count - 1)).sqrt());
  columns.corr = std::move(pairs.corr);
  adopt_moments(state, std::move(columns));
  state.summary.std_dev = std_dev;
  state.summary.n_obs = pairs.n_obs;
}

void maximize_likelihood(Sample::State& state, Moments columns) {
  const Index p = state.data->cols();
  if (state.rows.count <= state.data->cols()) {
    throw InputError(Kind::too_few_rows, "FIML needs more rows than variables, and there are " +
                                             std::to_string(state.rows.count) + " for " + std::to_string(p) +
                                             R"(. Choose missing="mean" or "pairwise".)");
  }
  ScaledData z = unit_columns(state, columns);
  // The likelihood does not determine the covariance of a pair that is never seen together.
  static_cast<void>(check_pairs(state, z));
  z.fill_gaps = true;
  const MatrixXd moments = fiml_moments(z, *state.kinds);
  const auto mean = moments.col(p).head(p).array();
  map(columns.origin) = z.centre;
  map(columns.offset) = mean / z.scale.array();
  map(columns.spread) = (moments.diagonal().head(p).array() - mean.square()).sqrt() / z.scale.array();
  columns.corr = correlations_from(moments);
  adopt_moments(state, std::move(columns));
}

}  // namespace

void summarize_incomplete_rows(Sample::State& state) {
  auto columns = measure_columns(*state.data, state.rows);
  if (!columns) refuse_magnitude(*state.data);
  check_spread(columns->spread);
  if (state.options.missing == Missing::mean) {
    fill_with_means(state, *std::move(columns));
  } else if (state.options.missing == Missing::pairwise) {
    delete_pairwise(state, *std::move(columns));
  } else {
    maximize_likelihood(state, *std::move(columns));
  }
}

}  // namespace efakit
