#include <algorithm>
#include <functional>

#include "correlation/dimensions.hpp"
#include "correlation/sparse/rows.hpp"
#include "efakit/likelihood.hpp"
#include "efakit/sparse.hpp"
#include "runtime/checks.hpp"
#include "runtime/crew.hpp"
#include "scoring/standardizer.hpp"

namespace efakit {
namespace {

// 16 MB of dense rows at a time.
constexpr Index values_per_dense_block = 1 << 21;

/// Calls function(rows, their values) for consecutive blocks of the rows.
void for_each_dense_block(const SparseMatrix& data, const std::function<void(Span, DataView)>& function) {
  const SparseMatrix by_rows = data.compressed(Compressed::rows);
  MatrixXd block;
  for_each_piece(
      by_rows.all_lines(), std::max<Index>(values_per_dense_block / data.cols(), 1), [&](Span rows) {
        block.setZero(data.cols(), rows.size);
        by_rows.for_each_entry(
            rows, [&](Index row, Index column, double value) { block(column, row - rows.first) = value; });
        function(rows, DataView(block).transposed());
      });
}

SparseMatrix rows_for(const Sample& sample, const SparseView& view) {
  if (sample.mean().empty()) {
    throw InputError(Kind::needs_rows,
                     "A sample made from a matrix has no means, by which to centre sparse rows.");
  }
  SparseMatrix data(view);
  check_width(DataView::row_major<double>(nullptr, 0, data.cols()), sample.n_variables());
  return data;
}

Matrix sparse_scores(const Sample& sample, bool standardize, const Scorer& scorer, const SparseView& view) {
  const Crew crew;
  const SparseMatrix data = rows_for(sample, view);
  if (scorer.n_variables() != data.cols())
    throw InputError(Kind::mismatch, "The scorer is of another model.");
  require_memory(3 * static_cast<double>(data.rows()) * static_cast<double>(scorer.n_scores()), "the scores");
  const SampleSummary& summary = sample.summary();
  if (summary.method == Correlation::pearson && summary.missing_codes.empty()) {
    const VectorXd scale = units_of(sample, standardize).cwiseQuotient(map(sample.std_dev()));
    const MatrixXd found =
        SparseRows(data, VectorXd::Ones(data.rows()), map(sample.mean()), scale).times(scorer.weights());
    if (found.allFinite()) return to_matrix(found);
  }
  // Ranks, categories, codes and gaps are not linear in the values.
  Matrix result(data.rows(), scorer.n_scores());
  for_each_dense_block(data, [&](Span rows, DataView block) {
    const Matrix found = scorer.scores(block);
    map(result).middleRows(rows.first, rows.size) = map(found);
  });
  return result;
}

}  // namespace

Matrix scores(const Fit& fit, const Scorer& scorer, const SparseView& data) {
  return sparse_scores(fit.sample, fit.options.standardize, scorer, data);
}

Matrix scores(const Pca& pca, const Scorer& scorer, const SparseView& data) {
  return sparse_scores(pca.sample, pca.standardize, scorer, data);
}

Vector log_likelihoods(const Fit& fit, const SparseView& data) {
  const Crew crew;
  Vector result;
  for_each_dense_block(rows_for(fit.sample, data), [&](Span /*rows*/, DataView block) {
    const Vector found = log_likelihoods(fit, block);
    result.insert(result.end(), found.begin(), found.end());
  });
  return result;
}

}  // namespace efakit
