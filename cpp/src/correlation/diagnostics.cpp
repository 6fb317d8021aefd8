// What deserves a warning about a sample that can be analysed.
#include <cmath>
#include <vector>

#include "correlation/smoothing.hpp"
#include "correlation/state.hpp"
#include "data/refusals.hpp"
#include "efakit/sample.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/decompositions.hpp"

namespace efakit {
namespace {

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
  if (state.deferred) return true;
  const SampleSummary& summary = state.summary;
  if (!state.data || (summary.incomplete && summary.missing == Missing::pairwise)) return false;
  return summary.method == Correlation::pearson || summary.method == Correlation::spearman;
}

bool is_whole(double value) { return value == std::floor(value); }

bool counts_in_order(DataView data, const UsedRows& rows, Index column) {
  const auto at = [&](Index row) { return data(rows.position(row), column); };
  const double step = (at(rows.count - 1) - at(0)) / static_cast<double>(data.rows() - 1);
  if (!(std::abs(step) <= largest_mean_step) || !is_whole(at(0))) return false;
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

bool Sample::is_indefinite() const { return !is_gram_matrix(*state_) && has_negative_eigenvalue(corr()); }

double Sample::smallest_eigenvalue() const {
  if (is_wide() && is_gram_matrix(*state_)) return 0;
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

void smooth_on_request(Sample::State& state) {
  if (!state.options.smooth || is_gram_matrix(state) || !has_negative_eigenvalue(state.corr)) return;
  state.corr = nearest_correlation(state.corr);
  state.summary.smoothed = true;
}

}  // namespace efakit
