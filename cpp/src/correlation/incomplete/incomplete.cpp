#include "correlation/incomplete/incomplete.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "correlation/incomplete/fiml.hpp"
#include "correlation/incomplete/pair_counts.hpp"
#include "correlation/incomplete/pairwise.hpp"
#include "correlation/pearson/measure.hpp"
#include "correlation/scaled.hpp"
#include "data/refusals.hpp"
#include "runtime/parallel.hpp"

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

Index count_rows_with(const ScaledData& z, const std::vector<Index>& columns) {
  Index count = 0;
  for (Index k = 0; k < z.n_rows(); ++k) {
    const auto is_gap = [&](Index j) { return std::isnan(z.data(z.rows->position(k), j)); };
    count += std::ranges::none_of(columns, is_gap) ? 1 : 0;
  }
  return count;
}

// Whether a variable has no more values than there are variables in all of its rows, as a newly listed stock
// has. The others then predict it exactly, and the likelihood grows without limit.
bool has_predictable_variable(const ScaledData& z, const Moments& columns) {
  for (Index j = 0; j < z.n_cols(); ++j) {
    if (columns.n_missing[j] == 0) continue;
    checkpoint();
    std::vector<Index> rows;
    for (Index k = 0; k < z.n_rows() && std::ssize(rows) <= z.n_cols(); ++k) {
      if (!std::isnan(z.data(z.rows->position(k), j))) rows.push_back(z.rows->position(k));
    }
    std::vector<Index> beside = columns_where(z.n_cols(), [](Index /*j*/) { return true; });
    for (std::size_t k = 0; k < rows.size() && beside.size() >= rows.size(); ++k)
      std::erase_if(beside, [&](Index other) { return std::isnan(z.data(rows[k], other)); });
    if (beside.size() >= rows.size()) return true;
  }
  return false;
}

// Empty if the rows are too few, or meet too seldom, to determine every covariance.
std::optional<MatrixXd> saturated_moments(Sample::State& state, ScaledData z, const Moments& columns) {
  if (z.n_rows() <= z.n_cols() || has_predictable_variable(z, columns)) return {};
  try {
    // The likelihood does not determine the covariance of a pair that is never seen together.
    static_cast<void>(check_pairs(state, z));
    z.fill_gaps = true;
    return fiml_moments(z, *state.kinds);
  } catch (const InputError& error) {
    // A dependence that holds in far more rows than it has terms is in the variables, not in the gaps.
    const bool is_dependence = error.kind() == Kind::singular &&
                               count_rows_with(z, error.columns()) > 2 * std::ssize(error.columns()) + 10;
    if (is_dependence || error.kind() == Kind::memory) throw;
    state.pair_findings.clear();
    return {};
  }
}

// Without correlations, the means and deviations are of each column's values, until a model estimates them.
void maximize_likelihood(Sample::State& state, Moments columns) {
  const Index p = state.data->cols();
  const ScaledData z = unit_columns(state, columns);
  const std::optional<MatrixXd> found = saturated_moments(state, z, columns);
  if (!found) {
    state.summary.has_correlations = false;
    state.deferred = true;
    adopt_moments(state, std::move(columns));
    return;
  }
  const MatrixXd& moments = *found;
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
