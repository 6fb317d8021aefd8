#include "correlation/ordinal/correlations.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "correlation/ordinal/coded_sample.hpp"
#include "correlation/ordinal/empty_cells.hpp"
#include "correlation/ordinal/polychoric.hpp"
#include "correlation/ordinal/polyserial.hpp"
#include "efakit/errors.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

double correlation_of(const CodedColumn& x, const CodedColumn& y, const CodedSample& sample, Table& table) {
  if (x.coding.n_levels() < 2 || y.coding.n_levels() < 2) return not_a_number;
  if (x.latent && !y.latent) return polyserial(x.coding, *x.latent, y.coding, y.scores, sample.weights);
  if (y.latent && !x.latent) return polyserial(y.coding, *y.latent, x.coding, x.scores, sample.weights);
  if (!has_table(x, y)) return product_moment(x.coding, y.coding, sample.weights, sample.scoring);
  count_table(x, y, sample.weights, table);
  if (x.latent && y.latent) return polychoric(table, *x.latent, *y.latent);
  return product_moment(x.coding, y.coding, table, sample.scoring);
}

/// Pairs of such columns keep their scores, so one matrix product serves them all.
bool has_fixed_scores(const CodedColumn& column) { return column.coding.complete && !column.scores.empty(); }

void fill_fixed_pairs(const CodedSample& sample, Matrix& corr) {
  std::vector<ScoredColumn> columns;
  std::vector<Index> places;
  for (Index j = 0; j < corr.cols(); ++j) {
    if (!has_fixed_scores(sample.columns[j])) continue;
    columns.push_back({.coding = &sample.columns[j].coding, .scores = &sample.columns[j].scores});
    places.push_back(j);
  }
  const MatrixXd block = product_moments(columns, sample.weights);
  for (Index j = 0; j < block.cols(); ++j) {
    for (Index i = j + 1; i < block.rows(); ++i)
      corr(places[i], places[j]) = std::clamp(block(i, j), -1.0, 1.0);
  }
}

/// The cost of the pairs that are taken one by one, for choosing the number of threads.
double flops_of_other_pairs(const CodedSample& sample) {
  const auto p = static_cast<double>(sample.columns.size());
  double flops = 0;
  double n_items = 0;
  double n = 0;
  for (const CodedColumn& column : sample.columns) {
    n = static_cast<double>(column.coding.codes.size());
    n_items += column.latent ? 1 : 0;
    if (!has_fixed_scores(column))
      flops += p * ((flops_per_pair / 2) + (n * (column.planes.empty() ? 100 : 3)));
  }
  const double polyserial_pairs = n_items * (p - n_items);
  return flops + (1000 * n * polyserial_pairs);
}

void fill_other_pairs(const CodedSample& sample, Matrix& corr) {
  const Index p = corr.cols();
  parallel_for(p - 1, worker_count(p - 1, flops_of_other_pairs(sample)), [&](Index j, int /*worker*/) {
    Table table;
    const CodedColumn& y = sample.columns[j];
    for (Index i = j + 1; i < p; ++i) {
      const CodedColumn& x = sample.columns[i];
      if (has_fixed_scores(x) && has_fixed_scores(y)) continue;
      if ((i - j) % 32 == 0) checkpoint();
      corr(i, j) = std::clamp(correlation_of(x, y, sample, table), -1.0, 1.0);
    }
  });
}

void require_every_pair(const CodedSample& sample, const Matrix& corr) {
  std::vector<Index> constant;
  for (Index j = 0; j < corr.cols(); ++j) {
    if (sample.columns[j].coding.n_levels() < 2) constant.push_back(j);
  }
  if (!constant.empty()) throw InputError(Kind::constant, "There is no variation in {columns}.", constant);
  for (Index j = 0; j < corr.cols(); ++j) {
    for (Index i = j + 1; i < corr.rows(); ++i) {
      if (!std::isnan(corr(i, j))) continue;
      throw InputError(
          Kind::constant,
          "There is no correlation between {columns}: one is constant on the rows that have both.", {j, i});
    }
  }
}

std::vector<Categories> categories_of(const CodedSample& sample) {
  std::vector<Categories> categories;
  for (const CodedColumn& column : sample.columns) {
    categories.emplace_back();
    if (!column.latent) continue;
    categories.back() = {
        .values = column.coding.levels,
        .thresholds = to_vector(column.latent->thresholds.segment(1, column.coding.n_levels() - 1))};
  }
  return categories;
}

}  // namespace

Matrix correlations_of(const CodedSample& sample) {
  const Index p = std::ssize(sample.columns);
  Matrix corr(p, p, 1);
  fill_fixed_pairs(sample, corr);
  fill_other_pairs(sample, corr);
  mirror_lower(corr);
  return corr;
}

CodedCorrelations rank_or_ordinal_correlations(DataView data, const Vector& weights, Correlation method) {
  const auto p = static_cast<double>(data.cols());
  require_memory(3 * p * p, "the correlation matrix");
  const CodedSample sample = code_sample(data, rows_that_count(data.rows(), weights), method);
  Matrix corr = correlations_of(sample);
  require_every_pair(sample, corr);
  if (method == Correlation::spearman) return {.corr = std::move(corr)};
  return {
      .corr = std::move(corr), .categories = categories_of(sample), .findings = rare_item_findings(sample)};
}

}  // namespace efakit
