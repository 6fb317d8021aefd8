#include "efakit/scores.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "correlation/dimensions.hpp"
#include "data/blocks.hpp"
#include "extraction/traits.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"
#include "scoring/completion.hpp"

namespace efakit {
namespace {

constexpr Index rows_per_item = 192;
constexpr Index cols_per_tile = 128;

struct Standardization {
  VectorXd centre;
  VectorXd scale;
};

/// A matrix has no means, and a correlation matrix no deviations: the data's own stand in.
Standardization standardization(const Sample& sample, DataView data) {
  const auto deviations = map(sample.std_dev());
  if (!sample.mean().empty()) return {map(sample.mean()), deviations.cwiseInverse()};
  try {
    const Sample own(data, {.missing = Missing::listwise, .weights = {}});
    return {map(own.mean()), (deviations.isOnes(1e-6) ? map(own.std_dev()) : deviations).cwiseInverse()};
  } catch (const InputError& error) {
    throw InputError(
        Kind::needs_rows,
        "A sample made from a matrix has no means, so the rows to score must supply them. " + error.pattern(),
        error.columns());
  }
}

void weigh_rows(DataView rows, const Standardization& by, const MatrixXd& weights, MatrixXd& buffer,
                Out out) {
  for (Index first = 0; first < rows.cols(); first += cols_per_tile) {
    const DataView tile = rows.block(0, first, rows.rows(), std::min(cols_per_tile, rows.cols() - first));
    const In part = weights.middleRows(first, tile.cols());
    if (is_row_major(tile)) {
      const Out packed(buffer.data(), tile.cols(), tile.rows(), tile.cols());
      pack_transposed(tile, by.centre.data() + first, by.scale.data() + first, packed);
      cross(packed, part, out, Into::add);
    } else {
      const Out packed(buffer.data(), tile.rows(), tile.cols(), tile.rows());
      pack_block(tile, by.centre.data() + first, by.scale.data() + first, packed);
      multiply(packed, part, out, Into::add);
    }
  }
}

void refuse_infinity(const VectorXd& row, Index position) {
  std::vector<Index> columns;
  for (Index j = 0; j < row.size(); ++j) {
    if (std::isinf(row[j])) columns.push_back(j);
  }
  if (!columns.empty())
    throw InputError("Row " + std::to_string(position) + " is infinite in {columns}.", columns);
}

/// Missing values have left NaN in their rows' scores.
void rescore_incomplete(DataView data, const Standardization& by, const MatrixXd& weights,
                        const ScoringModel& model, bool unbiased, Matrix& result) {
  std::vector<Index> rows;
  for (Index i = 0; i < data.rows(); ++i) {
    if (!std::isfinite(result(i, 0))) rows.push_back(i);
  }
  if (rows.empty()) return;
  const Completion completion(model, unbiased);
  const Index count = std::ssize(rows);
  const double flops = static_cast<double>(count) * (1e4 + (8 * static_cast<double>(weights.size())));
  parallel_for(count, worker_count(count, flops), [&](Index item, int /*worker*/) {
    const Index position = rows[static_cast<std::size_t>(item)];
    VectorXd row(data.cols());
    pack_transposed(data.block(position, 0, 1, data.cols()), by.centre.data(), by.scale.data(), row);
    refuse_infinity(row, position);
    completion.complete(row);
    cross(row, weights, map(result).middleRows(position, 1));
  });
}

Matrix apply_weights(DataView data, const MatrixXd& weights, const ScoringModel& model, bool unbiased) {
  if (data.cols() != weights.rows()) {
    throw InputError(Kind::mismatch, "The data have " + std::to_string(data.cols()) + " columns, but " +
                                         std::to_string(weights.rows()) + " variables were analysed.");
  }
  const double n_scores = static_cast<double>(data.rows()) * static_cast<double>(weights.cols());
  require_memory(n_scores, "the scores");
  const Standardization by = standardization(model.sample(), data);
  Matrix result(data.rows(), weights.cols());
  const Index n_items = (data.rows() + rows_per_item - 1) / rows_per_item;
  const int n_workers = worker_count(n_items, 8 * n_scores * static_cast<double>(data.cols()));
  std::vector<MatrixXd> buffers(static_cast<std::size_t>(n_workers));
  parallel_for(n_items, n_workers, [&](Index item, int worker) {
    const Index first = item * rows_per_item;
    const Index count = std::min(rows_per_item, data.rows() - first);
    MatrixXd& buffer = buffers[static_cast<std::size_t>(worker)];
    buffer.resize(rows_per_item, std::min(cols_per_tile, data.cols()));
    weigh_rows(data.block(first, 0, count, data.cols()), by, weights, buffer,
               map(result).middleRows(first, count));
  });
  rescore_incomplete(data, by, weights, model, unbiased, result);
  return result;
}

}  // namespace

Matrix scores(const Fit& fit, DataView data, ScoreMethod method) {
  const ScoringModel model(fit);
  const bool unbiased = method == ScoreMethod::bartlett && !traits_of(fit.options.method).is_components;
  return apply_weights(data, standardized_weights(fit, model, method), model, unbiased);
}

Matrix scores(const Pca& pca, DataView data) {
  const MatrixXd weights = units_of(pca.sample, pca.standardize).asDiagonal() * map(pca.eigenvectors);
  return apply_weights(data, weights, ScoringModel(pca), false);
}

}  // namespace efakit
