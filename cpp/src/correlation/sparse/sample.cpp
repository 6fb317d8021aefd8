// From a sparse matrix to a sample, in time that follows the number of its entries.
#include "efakit/sample.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "correlation/sparse/rows.hpp"
#include "correlation/state.hpp"
#include "correlation/used_rows.hpp"
#include "data/refusals.hpp"
#include "data/weights.hpp"
#include "efakit/description.hpp"
#include "runtime/checks.hpp"
#include "runtime/crew.hpp"

namespace efakit {
namespace {

// Up to here the matrix takes 32 MB, and its inverse a fraction of a second.
constexpr Index largest_dense_order = 2000;
// Centring after the sums loses (mean / deviation)^2 epsilons: 2e-10 here. A column with any 0 has a ratio
// under sqrt(n), so only one without, such as a year, goes far beyond.
constexpr double largest_mean_in_deviations = 1000;

void check_sparse_options(const SampleOptions& options) {
  const auto refuse = [](const std::string& what) {
    throw InputError(Kind::option,
                     what + " cannot be used with a sparse matrix. Leave it out, or pass dense data.");
  };
  if (options.method != Correlation::pearson)
    refuse("The correlation \"" + std::string(name_of(options.method)) + "\"");
  if (options.missing_codes && !options.missing_codes->empty()) refuse("missing_codes");
  if (!options.clusters.empty()) refuse("clusters");
  if (!options.strata.empty()) refuse("strata");
}

/// For columns whose sums are not finite.
[[noreturn]] void refuse_sparse_values(const SparseMatrix& data, std::vector<Index> columns) {
  std::vector<bool> has_gap(data.cols());
  data.for_each_entry(data.all_lines(), [&](Index /*row*/, Index column, double value) {
    if (std::isnan(value)) has_gap[column] = true;
  });
  if (auto gaps = columns_where(data.cols(), [&](Index j) { return has_gap[j]; }); !gaps.empty()) {
    throw InputError(Kind::missing_values,
                     "The sparse matrix holds NaN in {columns}. Missing values need dense data: in a sparse "
                     "matrix, what is not stored is 0.",
                     std::move(gaps));
  }
  throw InputError("There are infinite or huge values in {columns}. Correct them.", std::move(columns));
}

/// Sums of `size` terms over each column's entries, in the rows of the result.
template <class Add>
MatrixXd sums_by_column(const SparseMatrix& data, Index size, const Add& add) {
  const double flops = 4 * flops_per_read * static_cast<double>(data.n_entries());
  return sum_segments(data.n_lines(), flops, size, data.cols(),
                      [&](Span lines, Out sums) {
                        data.for_each_entry(lines, [&](Index row, Index column, double value) {
                          add(row, column, value, &sums(0, column));
                        });
                      })
      .transpose();
}

struct SparseColumns {
  Moments moments;
  /// How many used rows have a value other than 0.
  ArrayXd n_filled;
};

/// By the corrected two-pass algorithm (Chan, Golub and LeVeque 1983), in units of each column's mean size.
SparseColumns measure_sparse(const SparseMatrix& data, const VectorXd& weights, const UsedRows& rows) {
  const MatrixXd first =
      sums_by_column(data, 4, [&](Index row, Index /*column*/, double value, double* sums) {
        const double weight = value != 0 ? weights[row] : 0;
        sums[0] += weight > 0 ? 1 : 0;
        sums[1] += weight;
        sums[2] += weight * value;
        sums[3] += weight * std::abs(value);
      });
  if (!first.allFinite())
    refuse_sparse_values(data,
                         columns_where(data.cols(), [&](Index j) { return !first.row(j).allFinite(); }));
  const ArrayXd n_filled = first.col(0);
  const ArrayXd origin = first.col(2) / rows.weight;
  const ArrayXd unit = (n_filled > 0).select(first.col(3).array() / first.col(1).array(), 1).max(1e-305);
  const ArrayXd scale = unit.inverse();
  const MatrixXd second = sums_by_column(data, 2, [&](Index row, Index column, double value, double* sums) {
    const double deviation = (value - origin[column]) * scale[column];
    const double term = (value != 0 ? weights[row] : 0) * deviation;
    sums[0] += term;
    sums[1] += term * deviation;
  });
  const ArrayXd of_zeros =
      (n_filled < static_cast<double>(rows.count)).select(rows.weight - first.col(1).array(), 0).max(0.0);
  const ArrayXd offset = (second.col(0).array() - (of_zeros * origin * scale)) / rows.weight;
  const ArrayXd squares = (second.col(1).array() + (of_zeros * (origin * scale).square())) / rows.weight;
  const ArrayXd variance = squares - offset.square();
  SparseColumns found{.moments = {}, .n_filled = n_filled};
  found.moments.weight = rows.weight;
  found.moments.origin = to_vector(origin);
  found.moments.offset = to_vector(offset * unit);
  // A constant deviates from its origin by one rounding error, so the two terms cancel but for their own.
  found.moments.spread = to_vector((variance > 1e-6 * squares).select(variance.sqrt() * unit, 0));
  return found;
}

void check_filled(const ArrayXd& n_filled, bool allow_constant) {
  auto empty = columns_where(n_filled.size(), [&](Index j) { return n_filled[j] == 0; });
  if (empty.empty() || (allow_constant && std::ssize(empty) < n_filled.size())) return;
  const std::string count = std::to_string(empty.size()) + " of its " + std::to_string(n_filled.size());
  throw InputError(Kind::constant,
                   "The sparse matrix has nothing but 0 in {columns} (" + count +
                       " columns), and an empty column has no correlations. Drop them, as with "
                       "X[:, numpy.unique(X.nonzero()[1])]. Components with standardize=False accept them.",
                   std::move(empty));
}

SparseRows standardized_rows(SparseMatrix data, const VectorXd& weights, const ArrayXd& n_filled,
                             const Sample::State& state) {
  const auto mean = map(state.summary.mean).array();
  const auto std_dev = map(state.summary.std_dev).array();
  const VectorXd taken_off = (n_filled == static_cast<double>(state.rows.count) && std_dev > 0 &&
                              mean.abs() > largest_mean_in_deviations * std_dev)
                                 .select(mean, 0);
  if (!taken_off.isZero(0)) data = data.lowered(taken_off);
  return {std::move(data), weights.cwiseSqrt(), mean.matrix() - taken_off,
          (std_dev > 0).select(std_dev.inverse() / std::sqrt(state.rows.weight - 1), 0)};
}

}  // namespace

bool has_spectrum(const Sample& sample) {
  const double order =
      std::min(sample.summary().n_rows.value_or(0), static_cast<double>(sample.n_variables()));
  return sample.has_correlations() && (!sample.summary().is_sparse || order <= largest_dense_order);
}

Sample::Sample(const SparseView& data, SampleOptions options) {
  check_sparse_options(options);
  const Crew crew;
  SparseMatrix matrix(data);
  if (matrix.cols() == 0) throw InputError("The data have no columns.");
  require_memory((4 * static_cast<double>(matrix.rows())) + (24 * static_cast<double>(matrix.cols())),
                 "the means and deviations of the sparse matrix");
  auto state = std::make_shared<State>();
  state->options = std::move(options);
  state->summary.missing = state->options.missing;
  state->summary.is_sparse = true;
  use_rows(*state, RowWeights(matrix.rows(), state->options.weights, state->options.frequencies).select());
  const UsedRows& rows = state->rows;
  check_size(rows.weight, rows.count);
  VectorXd weights = VectorXd::Zero(matrix.rows());
  for (Index k = 0; k < rows.count; ++k)
    weights[rows.position(k)] = rows.root_weight(k) * rows.root_weight(k);

  auto [moments, n_filled] = measure_sparse(matrix, weights, rows);
  check_filled(n_filled, state->options.allow_constant);
  state->deferred = rows.count <= matrix.cols() || matrix.cols() > largest_dense_order;
  adopt_moments(*state, std::move(moments));
  state->sparse =
      std::make_shared<const SparseRows>(standardized_rows(std::move(matrix), weights, n_filled, *state));
  if (!state->deferred) state->corr = state->sparse->correlations();
  state_ = std::move(state);
}

}  // namespace efakit
