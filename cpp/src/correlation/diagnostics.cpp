// What deserves a warning about a sample that can be analysed.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "correlation/diagnostics.hpp"
#include "correlation/pearson/measure.hpp"
#include "correlation/scaled.hpp"
#include "correlation/smoothing.hpp"
#include "correlation/state.hpp"
#include "data/labels.hpp"
#include "data/refusals.hpp"
#include "data/total_row.hpp"
#include "data/weights.hpp"
#include "efakit/sample.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/decompositions.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message counts_rows{"row_counter", Kind::data,
                              "The values of {names} count the rows, as an ID does. Unless that is a "
                              "variable, drop it or make it the frame's index.",
                              "{names} 的取值像是行号或编号。若它不是分析变量，请将其去掉或设为索引。"};

constexpr Message perfect{
    "perfect_correlation", Kind::data,
    "The correlation is estimated at 1 or -1 for {pairs}. In these rows one of the two follows exactly from "
    "the other, as a copy or a coarser coding does. Drop one of the pair.",
    "{pairs} 的相关系数估计为 1 或 "
    "-1：在这些个案中，其中一个变量完全由另一个决定，例如是它的副本或合并类别后的编码。请去掉其中一个。"};

constexpr Message indefinite{
    "indefinite_matrix", Kind::data,
    "The correlation matrix is indefinite: its smallest eigenvalue is {smallest_eigenvalue:.3g}. Methods "
    "that need its inverse refuse it, and the others may explain more than all the variance. smooth=True "
    "replaces it with the nearest correlation matrix.",
    "相关矩阵不是半正定的：其最小特征值为 "
    "{smallest_eigenvalue:.3g}。需要逆矩阵的方法无法使用，其他方法解释的方差可能超过 100%。smooth=True "
    "可将其替换为最接近的相关矩阵。"};

constexpr double eigenvalue_rounding = 1e-9;
// With fewer rows, ordinary integers fall in order by chance.
constexpr double fewest_counted_rows = 10;
// An ID may skip the numbers of rows that were removed.
constexpr double largest_mean_step = 3;

bool has_negative_eigenvalue(const Matrix& corr) {
  MatrixXd shifted = map(corr);
  shifted.diagonal().array() += eigenvalue_rounding;
  return !cholesky(shifted);
}

// Whether the matrix is a sum of squares by construction.
bool is_gram_matrix(const Sample::State& state) {
  if (state.deferred || state.sparse) return true;
  const SampleSummary& summary = state.summary;
  if (!state.data || (summary.incomplete && summary.missing == Missing::pairwise)) return false;
  return summary.method == Correlation::pearson || summary.method == Correlation::spearman;
}

bool is_whole(double value) { return value == std::floor(value); }

bool counts_in_order(DataView data, const UsedRows& rows, Index column) {
  const auto at = [&](Index row) { return data(rows.position(row), column); };
  if (!is_whole(at(0))) return false;
  const double step = (at(rows.count - 1) - at(0)) / static_cast<double>(data.rows() - 1);
  if (!(std::abs(step) <= largest_mean_step)) return false;
  for (Index row = 1; row < rows.count; ++row) {
    if (!((at(row) - at(row - 1)) * step > 0) || !is_whole(at(row))) return false;
  }
  return true;
}

// n consecutive integers, in any order, have the variance n (n + 1) / 12.
bool counts_shuffled(const Sample::State& state, double n, Index column) {
  const double std_dev = state.summary.std_dev.data()[column];
  if (!(std::abs((12 * std_dev * std_dev) - (n * (n + 1))) < 1e-10 * n * n)) return false;
  const double lowest = state.summary.mean.data()[column] - ((n - 1) / 2);
  return std::abs(lowest - std::round(lowest)) < 1e-5;
}

}  // namespace

bool Sample::is_indefinite() const {
  return !is_gram_matrix(*state_) &&
         state_->is_indefinite.get([&] { return has_negative_eigenvalue(corr()); });
}

double Sample::smallest_eigenvalue() const {
  if (is_wide() && has_correlations() && is_gram_matrix(*state_)) return 0;
  return eigenvalues_of(corr()).minCoeff();
}

std::vector<Index> Sample::counting_columns() const {
  const State& state = *state_;
  const double n = summary().n_rows.value_or(0);
  if (mean().empty() || n < fewest_counted_rows) return {};
  const Index p = n_variables();
  // Several shuffled counters are ranks, which are variables like any other.
  const auto shuffled = columns_where(p, [&](Index j) { return counts_shuffled(state, n, j); });
  if (std::ssize(shuffled) == p) return {};
  return columns_where(p, [&](Index j) {
    return (shuffled.size() == 1 && shuffled[0] == j) ||
           (state.data && counts_in_order(*state.data, state.rows, j));
  });
}

Findings definiteness_findings(const Sample& sample) {
  if (!sample.is_indefinite() ||
      std::ranges::count(sample.findings(), "indefinite_matrix", &Finding::code) > 0)
    return {};
  return {indefinite({{"smallest_eigenvalue", sample.smallest_eigenvalue()}})};
}

Findings value_findings(const MeasuredRows& measured, const Matrix& corr, const SampleOptions& options) {
  Findings found = label_findings(measured, corr, options);
  if (!options.missing_codes || !options.missing_codes->empty())
    std::ranges::move(code_findings(measured), std::back_inserter(found));
  return found;
}

const Findings& Sample::findings() const {
  if (given_findings_) return *given_findings_;
  return state_->findings.get([&] {
    Findings found = state_->input_findings;
    const auto add = [&](Findings more) { std::ranges::move(more, std::back_inserter(found)); };
    if (state_->data) {
      const MeasuredRows measured{*state_->data, state_->rows, mean(), std_dev()};
      // The check of the labels needs only rough correlations.
      const Matrix filled = !options().labels.empty() && !has_correlations()
                                ? correlations_of(standardized(*state_))
                                : Matrix();
      add(value_findings(measured, options().labels.empty() || !has_correlations() ? filled : corr(),
                         options()));
      add(total_findings(measured));
    }
    add(weight_findings(summary().weights));
    add(design_findings(state_->design));
    if (auto columns = counting_columns(); !columns.empty())
      found.push_back(counts_rows({}, std::move(columns)));
    found.insert(found.end(), state_->pair_findings.begin(), state_->pair_findings.end());
    std::vector<Index> pairs;
    for (const auto& [first, second] : perfect_pairs()) pairs.insert(pairs.end(), {first, second});
    if (!pairs.empty()) found.push_back(perfect({}, std::move(pairs)));
    if (has_rows() && !options().smooth && is_indefinite())
      found.push_back(indefinite({{"smallest_eigenvalue", smallest_eigenvalue()}}));
    return found;
  });
}

Sample Sample::with_findings(Findings findings) const {
  check_variables(findings, n_variables());
  Sample copy = *this;
  copy.given_findings_ = std::make_shared<const Findings>(std::move(findings));
  return copy;
}

void smooth_on_request(Sample::State& state) {
  if (!state.options.smooth || is_gram_matrix(state) || !has_negative_eigenvalue(state.corr)) return;
  state.corr = nearest_correlation(state.corr);
  state.summary.smoothed = true;
}

}  // namespace efakit
