// From rows of observations to a sample: choose the rows, measure them, and apply the policy for gaps.
#include <cmath>
#include <string>
#include <utility>

#include "correlation/dimensions.hpp"
#include "correlation/incomplete/incomplete.hpp"
#include "correlation/ordinal/correlations.hpp"
#include "correlation/pearson/measure.hpp"
#include "correlation/ranks.hpp"
#include "correlation/state.hpp"
#include "correlation/used_rows.hpp"
#include "data/refusals.hpp"
#include "data/weights.hpp"
#include "runtime/crew.hpp"

namespace efakit {
namespace {

// Beyond this, the few products that a fit needs cost less than forming the matrix.
constexpr Index most_eager_variables = 600;

bool keeps_incomplete_rows(Missing missing) {
  return missing != Missing::raise && missing != Missing::listwise;
}

bool is_pearson(const Sample::State& state) { return state.options.method == Correlation::pearson; }

void check_options(const SampleOptions& options) {
  if (options.method == Correlation::pearson) return;
  if (options.missing != Missing::mean && options.missing != Missing::fiml) return;
  throw InputError(Kind::option, "missing=\"" + std::string(name_of(options.missing)) +
                                     "\" treats the values as continuous, so it goes with Pearson "
                                     "correlations only. With method=\"" +
                                     std::string(name_of(options.method)) +
                                     R"(", choose "pairwise" or "listwise".)");
}

void use_dense_rows(Sample::State& state, UsedRows rows) {
  const DataView data = *state.data;
  use_rows(state, std::move(rows));
  state.deferred = is_pearson(state) && (data.rows() <= data.cols() || data.cols() > most_eager_variables) &&
                   (!state.summary.incomplete || state.options.missing == Missing::mean);
}

// False, with nothing adopted, if the rows hold NaN or infinity.
bool try_complete_rows(Sample::State& state) {
  const bool with_matrix = is_pearson(state) && !state.deferred;
  auto moments = (with_matrix ? measure_matrix : measure_columns)(*state.data, state.rows);
  if (!moments || (map(moments->n_missing).array() > 0).any()) return false;
  adopt_moments(state, *std::move(moments));
  return true;
}

void choose_rows(Sample::State& state, const RowWeights& given) {
  const DataView data = *state.data;
  const Vector& weights = given.products();
  const Missing missing = state.options.missing;
  const bool keeps = keeps_incomplete_rows(missing);
  UsedRows complete = given.select(*state.kinds);
  UsedRows answered = given.select(*state.kinds, RowKind::incomplete);
  check_finite(data, weights, *state.kinds);
  const Index n_incomplete = answered.count - complete.count;
  if (n_incomplete > 0 && (missing == Missing::raise || complete.count == 0)) {
    Moments gaps;
    gaps.n_complete = complete.count;
    count_gaps(data, weights, *state.kinds, gaps);
    check_gaps(gaps, missing);
  }
  state.summary.incomplete = keeps && n_incomplete > 0;
  use_dense_rows(state, std::move(keeps ? answered : complete));
  check_size(state.rows.weight, state.rows.count, keeps ? 0 : n_incomplete);
}

void summarize_rows(Sample::State& state) {
  const RowWeights given(state.data->rows(), state.options.weights, state.options.frequencies);
  // Where no gaps are expected, the pass that measures the data is also the one that finds any.
  if (!state.kinds && state.options.missing == Missing::raise) {
    use_dense_rows(state, given.select());
    check_size(state.rows.weight, state.rows.count);
    if (try_complete_rows(state)) return;
  }
  if (!state.kinds) state.kinds = std::make_shared<const RowKinds>(classify_rows(*state.data));
  choose_rows(state, given);
  if (state.summary.incomplete) {
    summarize_incomplete_rows(state);
  } else if (!try_complete_rows(state)) {
    refuse_magnitude(*state.data);
  }
}

void list_perfect_pairs(Sample::State& state) {
  for (Index j = 0; j < state.corr.cols(); ++j) {
    for (Index i = j + 1; i < state.corr.rows(); ++i) {
      if (std::abs(state.corr(i, j)) == 1) state.perfect_pairs.emplace_back(j, i);
    }
  }
}

// Gives constant columns their divisors, and ones on the diagonal of the correlations.
void admit_constants(Sample::State& state) {
  const auto std_dev = map(state.summary.std_dev).array();
  if ((std_dev > 0).all()) return;
  state.divisors = to_vector((std_dev > 0).select(std_dev, smallest_unit).matrix());
  map(state.corr).diagonal().setOnes();
}

}  // namespace

void use_rows(Sample::State& state, UsedRows rows) {
  if (rows.weights.is_sampling && !state.options.keeps_weight_total) {
    state.weight_scale = scale_to_count(rows.weight, rows.weights);
    map(rows.root_weights) *= std::sqrt(state.weight_scale);
  }
  state.rows = std::move(rows);
  state.summary.n_rows = static_cast<double>(state.rows.count);
  state.summary.weights = state.rows.weights;
}

void adopt_moments(Sample::State& state, Moments moments) {
  if (!state.options.allow_constant || !is_pearson(state) || map(moments.spread).isZero(0)) {
    const bool has_left_out = state.data ? state.rows.count < state.data->rows() : moments.n_incomplete > 0;
    if (has_left_out) check_spread_of_used_rows(moments.spread, state.data);
    check_spread(moments.spread);
  } else {
    check_spread(
        to_vector((map(moments.spread).array() == 0).select(1.0, map(moments.spread).array()).matrix()));
  }
  map(moments.origin) += map(moments.offset);
  map(moments.spread) *= std::sqrt(moments.weight / (moments.weight - 1));
  state.summary.mean = std::move(moments.origin);
  state.summary.std_dev = std::move(moments.spread);
  state.summary.n_obs = moments.weight;
  state.corr = std::move(moments.corr);
  if (state.options.allow_constant) admit_constants(state);
}

void summarize_data(Sample::State& state) {
  check_options(state.options);
  const Crew crew;
  state.summary.method = state.options.method;
  state.summary.missing = state.options.missing;
  summarize_rows(state);
  state.design = design_of(state.data->rows(), state.rows, state.options);
  if (!is_pearson(state)) {
    const bool counts_all_once = state.rows.positions.empty() && state.rows.root_weights.empty();
    const Vector weights = counts_all_once ? Vector() : row_weights(state);
    if (state.options.method == Correlation::spearman) {
      RankCorrelations found = rank_correlations(*state.data, weights);
      state.corr = std::move(found.corr);
      state.summary.ranks = std::move(found.ranks);
    } else {
      CodedCorrelations found = rank_or_ordinal_correlations(*state.data, weights, state.options.method);
      state.corr = std::move(found.corr);
      state.summary.categories = std::move(found.categories);
      state.pair_findings.insert(state.pair_findings.end(), found.findings.begin(), found.findings.end());
      list_perfect_pairs(state);
    }
  }
  smooth_on_request(state);
}

}  // namespace efakit
