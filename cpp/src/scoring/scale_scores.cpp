// Scale scores: the plain means of keyed answers, as questionnaires are scored.
#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "data/extremes.hpp"
#include "data/segments.hpp"
#include "efakit/errors.hpp"
#include "efakit/subscales.hpp"
#include "efakit/subset.hpp"
#include "scoring/standardizer.hpp"

namespace efakit {
namespace {

/// Each variable's lowest and highest answer. A stored sample knows those of ordinal items; the rest are NaN.
Extremes answer_ranges(const Sample& sample) {
  if (const std::optional<DataView> data = sample.data()) return extremes_of(*data);
  const ArrayXd unknown = ArrayXd::Constant(sample.n_variables(), not_a_number);
  Extremes ends{unknown, unknown};
  for (Index j = 0; const Categories& item : sample.summary().categories) {
    if (!item.values.empty()) {
      ends.lowest[j] = item.values.front();
      ends.highest[j] = item.values.back();
    }
    ++j;
  }
  return ends;
}

/// For each key, the lowest answer plus the highest, if it reverses any.
Vector mirrors_of(const Sample& sample, const std::vector<ScaleKey>& keys, const ScaleScoreOptions& options) {
  if (const auto& range = options.answer_range) {
    if (!(range->first < range->second) || !std::isfinite(range->first + range->second))
      throw InputError(Kind::option,
                       "answer_range is the lowest answer and then the highest, such as (1, 5).");
    return Vector(keys.size(), range->first + range->second);
  }
  Vector mirrors(keys.size());
  std::optional<Extremes> ends;
  for (std::size_t k = 0; k < keys.size(); ++k) {
    if (keys[k].reversed.empty()) continue;
    if (!ends) ends = answer_ranges(sample);
    const ArrayXd lowest = ends->lowest(keys[k].items);
    if (lowest.hasNaN()) {
      throw InputError(Kind::needs_rows,
                       "Reversing {columns} needs the range of the answers, and this sample holds no rows to "
                       "find it in. Give answer_range, such as (1, 5).",
                       keys[k].reversed);
    }
    mirrors[k] = lowest.minCoeff() + ends->highest(keys[k].items).maxCoeff();
  }
  return mirrors;
}

void score_scale(DataView rows, const ScaleKey& key, double mirror, const ScaleScoreOptions& options,
                 double* out) {
  ArrayXd sums = ArrayXd::Zero(rows.rows());
  ArrayXd counts = sums;
  for (const Index item : key.items) {
    const bool is_reversed = std::ranges::count(key.reversed, item) > 0;
    for (Index i = 0; i < rows.rows(); ++i) {
      const double answer = rows(i, item);
      if (std::isnan(answer)) continue;
      if (std::isinf(answer)) throw InputError("There are infinite values in {columns}.", {item});
      sums[i] += is_reversed ? mirror - answer : answer;
      ++counts[i];
    }
  }
  const auto n_items = static_cast<double>(key.items.size());
  for (Index i = 0; i < rows.rows(); ++i) {
    const bool is_scored = counts[i] > 0 && counts[i] / n_items >= options.min_answered;
    out[i] = is_scored ? sums[i] * (options.kind == ScaleScore::sum ? n_items : 1) / counts[i] : not_a_number;
  }
}

}  // namespace

Matrix scale_scores(const Sample& sample, const std::vector<ScaleKey>& keys, DataView data,
                    const ScaleScoreOptions& options) {
  if (!(options.min_answered >= 0 && options.min_answered <= 1))
    throw InputError(Kind::option, "min_answered is a share of a scale's items, from 0 to 1.");
  check_width(data, sample.n_variables());
  for (const ScaleKey& key : keys) static_cast<void>(all_but(key.items, data.cols()));
  const std::optional<Matrix> blanked = without_codes(data, sample.summary().missing_codes);
  if (blanked) data = *blanked;
  const Vector mirrors = mirrors_of(sample, keys, options);
  Matrix scores(data.rows(), std::ssize(keys));
  const double flops = flops_per_read * static_cast<double>(data.rows()) * static_cast<double>(data.cols());
  for_each_segment(data.rows(), flops, [&](Span segment) {
    for_each_piece(segment, 256, [&](Span rows) {
      for (Index k = 0; k < scores.cols(); ++k)
        score_scale(data.block(rows.first, 0, rows.size, data.cols()), keys[k], mirrors[k], options,
                    &scores(rows.first, k));
    });
  });
  return scores;
}

}  // namespace efakit
