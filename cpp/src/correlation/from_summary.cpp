// Rebuilds a sample from what was stored of it, and refuses what no sample could have left.
#include "efakit/sample.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "correlation/ordinal/coding.hpp"
#include "correlation/state.hpp"
#include "data/weights.hpp"
#include "linalg/dense.hpp"

namespace efakit {
namespace {

void require(bool holds, const char* what) {
  if (!holds) throw InputError(Kind::damaged, std::string("The stored sample is damaged: ") + what + ".");
}

bool are_distinct_values(const Vector& values) {
  return values.size() >= 2 && map(values).allFinite() &&
         std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

bool ascends(const Vector& values) { return map(values).allFinite() && std::ranges::is_sorted(values); }

bool are_categories(const Categories& item) {
  if (item.values.empty()) return item.thresholds.empty();
  // The normal tail beyond 38 is under the smallest double.
  return are_distinct_values(item.values) && std::ssize(item.values) <= max_categories &&
         item.values.size() == item.thresholds.size() + 1 && ascends(item.thresholds) &&
         (map(item.thresholds).array().abs() < 38).all();
}

bool are_ranks(const Ranks& ranks) {
  // Their mean is 0.
  return are_distinct_values(ranks.values) && ranks.values.size() == ranks.scores.size() &&
         ascends(ranks.scores) && ranks.scores.front() <= 0 && ranks.scores.back() >= 0;
}

void check_stored_variables(const Sample& sample) {
  const SampleSummary& summary = sample.summary();
  const Index p = sample.n_variables();
  const auto std_dev = map(summary.std_dev).array();
  require(p > 0 && std_dev.allFinite() && (std_dev > 0).all() && std_dev.inverse().allFinite(),
          "its standard deviations must be positive and finite");
  require(summary.mean.empty() || (std::ssize(summary.mean) == p && map(summary.mean).allFinite()),
          "it needs one finite mean for each variable");
  require(summary.categories.empty() || (sample.is_ordinal() && std::ssize(summary.categories) == p &&
                                         std::ranges::all_of(summary.categories, are_categories)),
          "each item needs ascending values, with ascending thresholds between them");
  require(
      summary.ranks.empty() || (summary.method == Correlation::spearman && std::ssize(summary.ranks) == p &&
                                std::ranges::all_of(summary.ranks, are_ranks)),
      "each ranked variable needs ascending values, with an ascending rank for each");
}

void check_stored_size(const SampleSummary& summary) {
  require(!summary.n_obs || (*summary.n_obs >= 3 && std::isfinite(*summary.n_obs)),
          "n_obs counts the observations and must be 3 or more");
  require(!summary.n_rows || (*summary.n_rows >= 2 && std::isfinite(*summary.n_rows)),
          "it needs at least 2 rows");
  const double effect = summary.eigenvalue_design_effect.value_or(1);
  require(effect > 0 && std::isfinite(effect), "its design effect must be positive and finite");
  require(is_valid(summary.weights), "its mean weight must be positive and finite");
}

bool is_correlation_matrix(const Matrix& corr, Index p) {
  const auto values = map(corr).array();
  return corr.rows() == p && corr.cols() == p && (values.abs() <= 1).all() &&
         (map(corr).diagonal().array() == 1).all() && ((values - values.transpose()).abs() < 1e-12).all();
}

}  // namespace

Sample Sample::from_summary(SampleSummary summary, Matrix corr) {
  auto state = std::make_shared<State>();
  state->options.method = summary.method;
  state->options.missing = summary.missing;
  state->options.smooth = summary.smoothed;
  state->deferred = corr.rows() == 0 && corr.cols() == 0;
  state->summary = std::move(summary);
  state->corr = std::move(corr);
  Sample sample(state);
  check_stored_variables(sample);
  check_stored_size(sample.summary());
  require(state->deferred ||
              (sample.has_correlations() && is_correlation_matrix(state->corr, sample.n_variables())),
          "it lacks a valid correlation matrix of its variables");
  return sample;
}

}  // namespace efakit
