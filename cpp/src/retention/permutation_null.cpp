#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "correlation/dimensions.hpp"
#include "correlation/ordinal/coded_sample.hpp"
#include "correlation/ordinal/correlations.hpp"
#include "correlation/pearson/standardized.hpp"
#include "efakit/errors.hpp"
#include "retention/null_model.hpp"
#include "runtime/checks.hpp"
#include "runtime/draws.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message too_sparse{"too_sparse_to_shuffle", Kind::too_few_rows,
                             "Too few rows carry the weight, or share answers, for parallel analysis to "
                             "shuffle them. Use missing=\"listwise\", or drop the sparsest columns.",
                             "有权重或有共同作答的个案太少，平行分析无法对其重排。请使用 "
                             "missing=\"listwise\"，或去掉缺失最多的变量。"};

constexpr Message lacks_rows{
    "needs_rows", Kind::needs_rows,
    "Parallel analysis of rank or ordinal correlations needs the rows, which this sample lacks.",
    "等级相关或有序相关的平行分析需要原始数据，而此样本没有。"};

/// Weighted rows cannot be shuffled, so they are written out as repeats.
struct Repeats {
  RowSelection selection;
  /// Null correlations shrink like 1 / sqrt(n), which makes up for writing out fewer rows than there are.
  double shrinkage = 1;
};

Repeats repeats_of(const Sample& sample, DataView data) {
  const Vector weights = sample.row_weights();
  const double total = std::max(map(weights).sum() / design_effect(sample), 3.0);
  const double count = std::min(std::round(total), std::max(4 * static_cast<double>(data.rows()), 2e4));
  return {.selection = repeat_rows(weights, static_cast<Index>(count)),
          .shrinkage = std::sqrt(count / total)};
}

/// Shuffles a column's values and leaves its blanks in place, so that each pair keeps its number of rows.
class Shuffler {
 public:
  Shuffler(DataView data, const RowSelection& selection) : places_(data.cols()) {
    for (Index j = 0; j < data.cols(); ++j) {
      for (Code i = 0; i < selection.rows.size(); ++i) {
        if (!std::isnan(data(selection.rows[i], j))) places_[j].push_back(i);
      }
    }
  }

  template <class T>
  void operator()(Random& random, Index column, const T* source, T* target) const {
    const Code* places = places_[column].data();
    if (places_[column].empty()) return;
    target[places[0]] = source[places[0]];
    shuffle(random, places_[column].size(), [=](std::uint64_t i, std::uint64_t j) {
      const Code last = places[i];
      target[last] = target[places[j]];
      target[places[j]] = source[last];
    });
  }

 private:
  std::vector<std::vector<Code>> places_;
};

/// Thresholds, scores and ranks do not depend on the order of the rows, so they are found once.
NullModel coded_null(const Sample& sample, DataView data, const RowSelection& selection) {
  const auto source =
      std::make_shared<const CodedSample>(code_sample(data, selection, sample.summary().method));
  const auto shuffler = std::make_shared<const Shuffler>(data, selection);
  auto draw = [source, shuffler, shuffled = *source](Random& random, MatrixXd& corr) mutable {
    for (Index j = 0; j < corr.cols(); ++j) {
      CodedColumn& column = shuffled.columns[j];
      (*shuffler)(random, j, source->columns[j].coding.codes.data(), column.coding.codes.data());
      if (!column.planes.empty()) column.planes.assign(column.coding);
    }
    const Matrix drawn = correlations_of(shuffled);
    corr = map(drawn).array().isNaN().select(0, map(drawn));
  };
  return {.size = data.cols(), .draw = std::move(draw)};
}

/// Pearson correlations, under the sample's own policy for incomplete rows.
NullModel pearson_null(const Sample& sample, DataView data, const RowSelection& selection) {
  const Index n = std::ssize(selection.rows);
  const Index p = data.cols();
  const auto source = std::make_shared<Matrix>(n, p);
  for (Index j = 0; j < p; ++j) {
    for (Index i = 0; i < n; ++i) (*source)(i, j) = data(selection.rows[i], j);
  }
  const auto shuffler = std::make_shared<const Shuffler>(data, selection);
  const bool by_rows = sample.is_matrix_free();
  const SampleOptions options{.missing = sample.summary().missing, .weights = {}};
  auto draw = [=, shuffled = *source](Random& random, MatrixXd& corr) mutable {
    constexpr int most_attempts = 100;
    for (int attempt = 1;; ++attempt) {
      for (Index j = 0; j < p; ++j) (*shuffler)(random, j, &(*source)(0, j), &shuffled(0, j));
      try {
        const Sample drawn(shuffled, options);
        corr = by_rows ? row_gram(drawn, VectorXd::Ones(p)) : MatrixXd(map(drawn.corr()));
        return;
      } catch (const InputError&) {
        // By chance a column can be constant on the few rows that it shares with another.
        if (attempt < most_attempts) continue;
        throw InputError(too_sparse());
      }
    }
  };
  return {.size = by_rows ? n : p, .draw = std::move(draw)};
}

}  // namespace

NullModel permutation_null(const Sample& sample) {
  const std::optional<DataView> rows = sample.data();
  if (!rows) throw InputError(lacks_rows());
  const DataView data = *rows;
  const Repeats repeats = repeats_of(sample, data);
  const auto p = static_cast<double>(data.cols());
  const double n_values = static_cast<double>(repeats.selection.rows.size()) * p;
  require_memory(4 * n_values, "permuting the data");
  NullModel model = sample.summary().method == Correlation::pearson
                        ? pearson_null(sample, data, repeats.selection)
                        : coded_null(sample, data, repeats.selection);
  model.flops = (n_values * (100 + p)) + (1e4 * p * p);
  if (repeats.shrinkage != 1 && model.size == data.cols()) {
    model.draw = [draw = std::move(model.draw), shrinkage = repeats.shrinkage](Random& random,
                                                                               MatrixXd& corr) {
      draw(random, corr);
      corr *= shrinkage;
      corr.diagonal().setOnes();
    };
  }
  return model;
}

}  // namespace efakit
