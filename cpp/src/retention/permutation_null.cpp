#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "correlation/ordinal/coded_sample.hpp"
#include "correlation/ordinal/correlations.hpp"
#include "correlation/pearson/standardized.hpp"
#include "correlation/state.hpp"
#include "efakit/errors.hpp"
#include "retention/design_effect.hpp"
#include "retention/null_model.hpp"
#include "retention/null_scores.hpp"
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

/// Weighted rows cannot be shuffled, so they are written out as repeats, up to a number that is quick.
RowSelection repeats_of(const Sample& sample, double n_obs) {
  const Vector weights = sample.row_weights();
  const double most = std::max(4 * static_cast<double>(weights.size()), 2e4);
  return repeat_rows(weights, static_cast<Index>(std::clamp(std::round(n_obs), 3.0, most)));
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

/// A column for each variable and a row for each repeat.
std::shared_ptr<const Matrix> repeated_scores(const Sample& sample, const RowSelection& selection) {
  const NullScores scores(sample);
  const UsedRows& used = sample.state().rows;
  auto repeated = std::make_shared<Matrix>(std::ssize(selection.rows), sample.n_variables());
  for (Index j = 0; j < repeated->cols(); ++j) {
    const ArrayXd column = scores.of(j);
    for (Index i = 0, k = 0; i < repeated->rows(); ++i) {
      while (used.position(k) != selection.rows[i]) ++k;
      (*repeated)(i, j) = column[k];
    }
  }
  return repeated;
}

/// Pearson correlations of the scores, under this policy for incomplete rows.
NullModel score_null(const std::shared_ptr<const Matrix>& source,
                     const std::shared_ptr<const Shuffler>& shuffler, Missing missing, bool by_rows) {
  const Index p = source->cols();
  auto draw = [=, shuffled = *source](Random& random, MatrixXd& corr) mutable {
    constexpr int most_attempts = 100;
    for (int attempt = 1;; ++attempt) {
      for (Index j = 0; j < p; ++j) (*shuffler)(random, j, map(*source).col(j).data(), &shuffled(0, j));
      try {
        const Sample drawn(shuffled, {.missing = missing, .weights = {}});
        corr = by_rows ? row_gram(drawn, VectorXd::Ones(p)) : MatrixXd(map(drawn.corr()));
        return;
      } catch (const InputError&) {
        // By chance a column can be constant on the few rows that it shares with another.
        if (attempt < most_attempts) continue;
        throw InputError(too_sparse());
      }
    }
  };
  return {.size = by_rows ? source->rows() : p, .draw = std::move(draw)};
}

/// Under independence FIML is pairwise deletion to first order, and somewhat noisier beyond. Both estimates
/// of the same shuffles give the ratio, and 300 pairs fix it to about 1%.
double noise_of_fiml(NullModel fiml, NullModel pairwise) {
  const Index p = fiml.size;
  MatrixXd corr(p, p);
  const auto squares = [&](NullModel& model, Index replicate) {
    Random random(0, replicate);
    model.draw(random, corr);
    return corr.squaredNorm() - corr.trace();
  };
  double of_fiml = 0;
  double of_pairs = 0;
  for (Index replicate = 0; replicate * p * p < 600; ++replicate) {
    of_fiml += squares(fiml, replicate);
    of_pairs += squares(pairwise, replicate);
  }
  return of_pairs > 0 ? std::sqrt(of_fiml / of_pairs) : 1;
}

/// Two items get their polychoric correlation itself, which in a sparse table is far from its first order.
/// Any other pair has that of `scores`, from the same shuffle, over how well they measure the normal
/// variables.
NullModel ordinal_null(CodedSample coded, const std::shared_ptr<const Shuffler>& shuffler, NullModel scores) {
  const Index p = std::ssize(coded.columns);
  CodedSample items;
  std::vector<Index> places;
  VectorXd scale = VectorXd::Ones(p);
  for (Index j = 0; j < p; ++j) {
    const CodedColumn& column = coded.columns[j];
    if (!column.latent) continue;
    items.columns.push_back(column);
    places.push_back(j);
    scale[j] =
        std::sqrt(column.latent->scores.cwiseAbs2().dot(map(column.coding.counts)) / column.coding.total);
  }
  auto draw = [=, source = std::make_shared<const CodedSample>(std::move(coded)), items = std::move(items),
               spare = std::vector<Code>(),
               others = std::move(scores.draw)](Random& random, MatrixXd& corr) mutable {
    corr.setIdentity(p, p);
    if (others) {
      Random same = random;
      others(same, corr);
      corr = scale.asDiagonal() * corr * scale.asDiagonal();
    }
    for (Index j = 0, item = 0; j < p; ++j) {
      const std::vector<Code>& codes = source->columns[j].coding.codes;
      if (!source->columns[j].latent) {
        spare.resize(codes.size());
        (*shuffler)(random, j, codes.data(), spare.data());
        continue;
      }
      CodedColumn& column = items.columns[item++];
      (*shuffler)(random, j, codes.data(), column.coding.codes.data());
      if (!column.planes.empty()) column.planes.assign(column.coding);
    }
    if (places.empty()) return;
    const Matrix drawn = correlations_of(items);
    corr(places, places) = map(drawn).array().isNaN().select(0, map(drawn));
  };
  return {.size = p, .draw = std::move(draw)};
}

NullModel scaled(NullModel model, double factor) {
  if (factor == 1) return model;
  model.draw = [draw = std::move(model.draw), factor](Random& random, MatrixXd& corr) {
    draw(random, corr);
    corr *= factor;
    corr.diagonal().setOnes();
  };
  return model;
}

/// For these rows, as if they were independent.
NullModel shuffled_null(const Sample& sample, DataView data, const RowSelection& selection) {
  const SampleSummary& summary = sample.summary();
  const auto shuffler = std::make_shared<const Shuffler>(data, selection);
  if (summary.method == Correlation::polychoric)
    return ordinal_null(code_sample(data, selection, summary.method), shuffler, {});
  const auto source = repeated_scores(sample, selection);
  const bool is_fiml = summary.incomplete && summary.missing == Missing::fiml;
  const Missing missing = !summary.incomplete ? Missing::raise
                          : is_fiml           ? Missing::pairwise
                                              : summary.missing;
  NullModel model = score_null(source, shuffler, missing, sample.is_matrix_free());
  if (is_fiml) return scaled(model, noise_of_fiml(score_null(source, shuffler, Missing::fiml, false), model));
  if (summary.method != Correlation::mixed) return model;
  return ordinal_null(code_sample(data, selection, summary.method), shuffler, std::move(model));
}

}  // namespace

NullModel permutation_null(const Sample& sample) {
  const std::optional<DataView> rows = sample.data();
  if (!rows) throw InputError(lacks_rows());
  const double total = sample.state().rows.weight;
  const double independent = std::max(total / sample.eigenvalue_design_effect(), 3.0);
  // The small matrix of wide data has no correlations to rescale.
  const bool rescales = !sample.is_matrix_free();
  const RowSelection selection = repeats_of(sample, rescales ? total : independent);
  const auto p = static_cast<double>(sample.n_variables());
  const auto n = static_cast<double>(selection.rows.size());
  require_memory(4 * n * p, "permuting the data");
  NullModel model = shuffled_null(sample, *rows, selection);
  model.flops = (n * p * (100 + p)) + (1e4 * p * p);
  return scaled(std::move(model), rescales ? (noise_edge(p, independent) - 1) / (noise_edge(p, n) - 1) : 1);
}

}  // namespace efakit
