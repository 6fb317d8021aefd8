#include "efakit/scores.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "correlation/dimensions.hpp"
#include "correlation/state.hpp"
#include "data/blocks.hpp"
#include "extraction/traits.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"
#include "scoring/completion.hpp"
#include "scoring/row_scorer.hpp"

namespace efakit {
namespace {

constexpr Index rows_per_item = 192;
constexpr Index cols_per_tile = 128;

constexpr auto no_means = "A sample made from a matrix has no means, so the rows to score must supply them. ";

/// A matrix has no means, and a correlation matrix no deviations: the data's own stand in.
Standardizer standardizer_from(DataView data, const Sample& sample) {
  const auto deviations = map(sample.std_dev());
  try {
    const Sample own(data, {.missing = Missing::listwise, .weights = {}});
    return {map(own.mean()), (deviations.isOnes(1e-6) ? map(own.std_dev()) : deviations).cwiseInverse()};
  } catch (const InputError& error) {
    throw InputError(Kind::needs_rows, no_means + error.pattern(), error.columns());
  }
}

void weigh_rows(DataView rows, const Standardizer& by, const MatrixXd& weights, MatrixXd& buffer, Out out) {
  for (Index first = 0; first < rows.cols(); first += cols_per_tile) {
    const DataView tile = rows.block(0, first, rows.rows(), std::min(cols_per_tile, rows.cols() - first));
    const In part = weights.middleRows(first, tile.cols());
    if (is_row_major(tile)) {
      const Out packed(buffer.data(), tile.cols(), tile.rows(), tile.cols());
      by.pack_transposed(tile, first, packed);
      cross(packed, part, out, Into::add);
    } else {
      const Out packed(buffer.data(), tile.rows(), tile.cols(), tile.rows());
      by.pack(tile, first, packed);
      multiply(packed, part, out, Into::add);
    }
  }
}

/// In the data's own precision, as without_codes() compares them.
bool has_code(const DataView& data, Index row, const Vector& codes) {
  return data.block(row, 0, 1, data.cols()).visit([&]<class T>(const T* values) {
    Index count = 0;
    for (const double code : codes) {
      for (Index j = 0; j < data.cols(); ++j) count += values[j * data.col_stride()] == static_cast<T>(code);
    }
    return count > 0;
  });
}

}  // namespace

class Scorer::State {
 public:
  /// weigh(model) gives the weights. What it inverts is not kept, unless the sample has gaps to fill.
  template <class Weigh>
  State(ScoringModel model, const Weigh& weigh, bool standardize, bool unbiased)
      : model_(model), weights_(weigh(model)), standardize_(standardize), unbiased_(unbiased) {
    if (!model.sample().mean().empty()) row_weights_.emplace(Standardizer(model), weights_);
    if (model.sample().summary().incomplete) completion_.get([&] { return Completion(model, unbiased); });
  }

  [[nodiscard]] const MatrixXd& weights() const { return weights_; }
  [[nodiscard]] VectorXd units() const { return units_of(model_.sample(), standardize_); }

  [[nodiscard]] Matrix scores(DataView data) const {
    check_width(data, weights_.rows());
    const std::optional<Matrix> blanked = without_codes(data, codes_);
    if (blanked) data = *blanked;
    return row_weights_ ? scores(data, row_weights_->standardizer())
                        : scores(data, standardizer_from(data, model_.sample()));
  }

  void score_into(const DataView& data, std::span<double> out) const {
    const Index m = weights_.cols();
    if (data.cols() != weights_.rows() || !row_weights_ || std::ssize(out) != data.rows() * m)
      refuse_call(data, out);
    row_weights_->apply(data, out.data());
    for (Index i = 0; i < data.rows(); ++i) {
      if (!std::isfinite(out[i * m]) || (!codes_.empty() && has_code(data, i, codes_))) [[unlikely]]
        rescore_row(data, i, out.data() + (i * m));
    }
  }

 private:
  [[noreturn]] void refuse_call(const DataView& data, std::span<double> out) const {
    check_width(data, weights_.rows());
    if (!row_weights_) throw InputError(Kind::needs_rows, std::string(no_means) + "Use scores().");
    throw InputError(Kind::mismatch, "The scores need a buffer of " +
                                         std::to_string(data.rows() * weights_.cols()) + " values, not " +
                                         std::to_string(out.size()) + ".");
  }

  EIGEN_DONT_INLINE void rescore_row(const DataView& data, Index position, double* out) const {
    const DataView row = data.block(position, 0, 1, data.cols());
    const std::optional<Matrix> blanked = without_codes(row, codes_);
    score_incomplete(blanked ? DataView(*blanked) : row, position, row_weights_->standardizer(), completion(),
                     Out(out, 1, weights_.cols(), 1));
  }

  [[nodiscard]] const Completion& completion() const {
    // A copy of the model may invert on any thread.
    return completion_.get([&] { return Completion(ScoringModel(model_), unbiased_); });
  }

  [[nodiscard]] Matrix scores(DataView data, const Standardizer& by) const {
    const double n_scores = static_cast<double>(data.rows()) * static_cast<double>(weights_.cols());
    require_memory(n_scores, "the scores");
    Matrix result(data.rows(), weights_.cols());
    const Index n_items = (data.rows() + rows_per_item - 1) / rows_per_item;
    const int n_workers = worker_count(n_items, 8 * n_scores * static_cast<double>(data.cols()));
    std::vector<MatrixXd> buffers(static_cast<std::size_t>(n_workers));
    parallel_for(n_items, n_workers, [&](Index item, int worker) {
      const Index first = item * rows_per_item;
      const Index count = std::min(rows_per_item, data.rows() - first);
      MatrixXd& buffer = buffers[static_cast<std::size_t>(worker)];
      buffer.resize(std::min(rows_per_item, data.rows()), std::min(cols_per_tile, data.cols()));
      weigh_rows(data.block(first, 0, count, data.cols()), by, weights_, buffer,
                 map(result).middleRows(first, count));
    });
    rescore_incomplete(data, by, result);
    return result;
  }

  /// Missing values have left NaN in their rows' scores.
  void rescore_incomplete(DataView data, const Standardizer& by, Matrix& result) const {
    std::vector<Index> rows;
    for (Index i = 0; i < data.rows(); ++i) {
      if (!std::isfinite(result(i, 0))) rows.push_back(i);
    }
    if (rows.empty()) return;
    const Completion& filling = completion();
    const Index count = std::ssize(rows);
    const double flops = static_cast<double>(count) * (1e4 + (8 * static_cast<double>(weights_.size())));
    parallel_for(count, worker_count(count, flops), [&](Index item, int /*worker*/) {
      const Index position = rows[static_cast<std::size_t>(item)];
      score_incomplete(data.block(position, 0, 1, data.cols()), position, by, filling,
                       map(result).middleRows(position, 1));
    });
  }

  void score_incomplete(DataView values, Index position, const Standardizer& by, const Completion& filling,
                        Out out) const {
    VectorXd row(values.cols());
    by.pack_transposed(values, 0, row);
    refuse_infinity(row, position);
    filling.complete(row);
    cross(row, weights_, out);
  }

  ScoringModel model_;
  MatrixXd weights_;
  bool standardize_;
  bool unbiased_;
  Vector codes_ = model_.sample().summary().missing_codes;
  /// Empty if the sample has no means.
  std::optional<RowScorer> row_weights_;
  Lazy<Completion> completion_;
};

Scorer::Scorer(const Fit& fit, ScoreMethod method)
    : state_(std::make_shared<const State>(
          ScoringModel(fit),
          [&](const ScoringModel& model) { return standardized_weights(fit, model, method); },
          fit.options.standardize,
          method == ScoreMethod::bartlett && !traits_of(fit.options.method).is_components)) {}

Scorer::Scorer(const Pca& pca)
    : state_(std::make_shared<const State>(
          ScoringModel(pca), [&](const ScoringModel& model) { return standardized_weights(pca, model); },
          pca.standardize, false)) {}

Index Scorer::n_variables() const { return state_->weights().rows(); }
Index Scorer::n_scores() const { return state_->weights().cols(); }

Matrix Scorer::weights() const {
  return to_matrix(state_->weights().array().colwise() / state_->units().array());
}

Matrix Scorer::scores(DataView data) const { return state_->scores(data); }
void Scorer::score_into(DataView data, std::span<double> out) const { state_->score_into(data, out); }

Matrix score_weights(const Fit& fit, ScoreMethod method) { return Scorer(fit, method).weights(); }
Matrix scores(const Fit& fit, DataView data, ScoreMethod method) { return Scorer(fit, method).scores(data); }
Matrix scores(const Pca& pca, DataView data) { return Scorer(pca).scores(data); }

}  // namespace efakit
