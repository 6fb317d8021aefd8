#include "efakit/screening.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "correlation/ordinal/selection.hpp"
#include "data/weights.hpp"
#include "efakit/errors.hpp"
#include "efakit/subscales.hpp"
#include "model/fit.hpp"
#include "retention/item_columns.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// These are customary rules of thumb, not tests.
constexpr double most_blanks = 0.1;
constexpr double largest_skewness = 2;
constexpr double least_category_share = 0.01;
constexpr double least_category_count = 5;
constexpr double least_main_loading = 0.4;
constexpr double least_cross_loading = 0.3;
constexpr double high_complexity = 2;

/// The rows that have a weight and any answer, with weights that sum to their number of observations.
RowSelection answered_rows(DataView data, const SampleOptions& options) {
  const RowWeights given(data.rows(), options.weights, options.frequencies);
  const UsedRows used = given.select(classify_rows(data), RowKind::incomplete);
  RowSelection rows{.weights =
                        to_vector(map(used.root_weights).cwiseAbs2() * (used.weights.count / used.weight))};
  for (Index k = 0; k < used.count; ++k) rows.rows.push_back(used.position(k));
  return rows;
}

/// The column's answers, and the weight of each: its categories if it is an item.
Coding tally(DataView data, Index column, const RowSelection& rows, std::optional<Coding> item) {
  if (item) return *std::move(item);
  Coding values;
  for (std::size_t k = 0; k < rows.rows.size(); ++k) {
    const double value = data(rows.rows[k], column);
    if (std::isnan(value)) continue;
    values.levels.push_back(value);
    values.counts.push_back(rows.weights.empty() ? 1 : rows.weights[k]);
  }
  values.total = map(values.counts).sum();
  return values;
}

/// m3 / m2^1.5, times sqrt(n (n - 1)) / (n - 2).
double skewness_of(const Coding& answers, double unit) {
  const double n = answers.total;
  const ArrayXd shares = map(answers.counts) / n;
  const ArrayXd deviations =
      (map(answers.levels).array() - (shares * map(answers.levels).array()).sum()) / unit;
  const double variance = (shares * deviations.square()).sum();
  return (shares * deviations.cube()).sum() / std::pow(variance, 1.5) * std::sqrt(n * (n - 1)) / (n - 2);
}

void flag_ranges(Screening& found) {
  std::map<std::pair<double, double>, Index> counts;
  Index n_items = 0;
  for (std::size_t j = 0; j < found.rarest.size(); ++j) {
    if (std::isnan(found.rarest[j])) continue;
    ++counts[{found.lowest[j], found.highest[j]}];
    ++n_items;
  }
  for (const auto& [range, count] : counts) {
    for (std::size_t j = 0; 2 * count > n_items && j < found.flags.size(); ++j) {
      if (std::pair(found.lowest[j], found.highest[j]) != range)
        found.flags[j].insert(found.flags[j].begin(), ItemFlag::range);
    }
  }
}

void screen_answers(const Sample& sample, DataView data, Screening& found) {
  const RowSelection rows = answered_rows(data, sample.options());
  const auto n_rows = static_cast<double>(rows.rows.size());
  const double total = rows.weights.empty() ? n_rows : map(rows.weights).sum();
  const Index p = data.cols();
  found.lowest = found.highest = found.blanks = found.skewness = found.rarest = Vector(p, not_a_number);
  parallel_for(p, worker_count(p, 100 * n_rows * static_cast<double>(p)), [&](Index j, int /*worker*/) {
    std::optional<Coding> item = as_item(data, j, rows);
    const bool is_item = item.has_value();
    const Coding answers = tally(data, j, rows, std::move(item));
    found.lowest[j] = std::ranges::min(answers.levels);
    found.highest[j] = std::ranges::max(answers.levels);
    // Sums of the same weights in two orders differ by rounding.
    const double blanks = (total - answers.total) / total;
    found.blanks[j] = blanks > 1e-12 ? blanks : 0;
    found.skewness[j] = skewness_of(answers, sample.std_dev()[j]);
    const double rarest = is_item ? std::ranges::min(answers.counts) : not_a_number;
    found.rarest[j] = rarest / answers.total;
    if (blanks > most_blanks) found.flags[j].push_back(ItemFlag::blanks);
    if (std::abs(found.skewness[j]) > largest_skewness) found.flags[j].push_back(ItemFlag::skew);
    if (found.rarest[j] < least_category_share || rarest < least_category_count)
      found.flags[j].push_back(ItemFlag::rare_category);
  });
  flag_ranges(found);
}

void screen_loadings(const Fit& fit, Screening& found) {
  const MatrixXd pattern = standardized(fit, fit.loadings());
  const Index first_group = has_general_factor(fit) ? 1 : 0;
  const auto size = [](double loading) { return std::abs(loading); };
  for (Index j = 0; j < pattern.rows(); ++j) {
    Vector own = to_vector(pattern.row(j).tail(pattern.cols() - first_group).transpose());
    std::ranges::stable_sort(own, std::ranges::greater(), size);
    const double main = size(pattern(j, 0)) > size(own[0]) ? pattern(j, 0) : own[0];
    const double second = own.size() > 1 ? own[1] : not_a_number;
    const double complexity = std::pow(map(own).squaredNorm(), 2) / map(own).cwiseAbs2().squaredNorm();
    found.main_loading.push_back(main);
    found.second_loading.push_back(second);
    found.complexity.push_back(complexity);
    if (size(main) < least_main_loading) found.flags[j].push_back(ItemFlag::weak_loading);
    if (size(second) >= least_cross_loading) found.flags[j].push_back(ItemFlag::cross_loading);
    // An item of the general factor alone is simple, however its tiny group loadings are spread.
    if (complexity >= high_complexity && (first_group == 0 || size(own[0]) >= least_cross_loading))
      found.flags[j].push_back(ItemFlag::complexity);
  }
}

Screening answers_if_any(const Sample& sample) {
  Screening found{.flags = std::vector<std::vector<ItemFlag>>(sample.n_variables())};
  if (const std::optional<DataView> data = sample.data()) screen_answers(sample, *data, found);
  return found;
}

}  // namespace

Screening screen_items(const Sample& sample) {
  if (!sample.has_rows()) {
    throw InputError(
        Kind::needs_rows,
        "This sample holds no answers to screen. Pass the data, or a fit to screen its loadings.");
  }
  return answers_if_any(sample);
}

Screening screen_items(const Fit& fit) {
  Screening found = answers_if_any(fit.sample);
  screen_loadings(fit, found);
  return found;
}

bool is_questionnaire(const Sample& sample) { return !sample.is_wide() && is_mostly_items(sample); }

}  // namespace efakit
