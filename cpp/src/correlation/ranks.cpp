#include "correlation/ranks.hpp"

#include <cstddef>

#include "correlation/ordinal/coded_sample.hpp"
#include "correlation/ordinal/correlations.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

constexpr std::size_t most_values = 1000;

/// Of more than most_values, a value is left out if the kept ones around it are within `gap` of each other.
/// Every second one that is kept is then over `gap` further on, so that about most_values remain at most.
Ranks ranks_of(const CodedColumn& column) {
  const Vector& values = column.coding.levels;
  const Vector& scores = column.scores;
  if (values.size() <= most_values) return {.values = values, .scores = scores};
  const double gap = 2 * (scores.back() - scores.front()) / most_values;
  Ranks kept;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (k > 0 && k + 1 < values.size() && scores[k + 1] - kept.scores.back() <= gap) continue;
    kept.values.push_back(values[k]);
    kept.scores.push_back(scores[k]);
  }
  return kept;
}

}  // namespace

RankCorrelations rank_correlations(DataView data, const Vector& weights) {
  const auto p = static_cast<double>(data.cols());
  require_memory(3 * p * p, "the correlation matrix");
  const CodedSample sample = code_sample(data, rows_that_count(data.rows(), weights), Correlation::spearman);
  RankCorrelations found{.corr = correlations_of(sample), .ranks = {}};
  // This names the pair that has no correlation, and throws.
  if (map(found.corr).hasNaN()) (void)rank_or_ordinal_correlations(data, weights, Correlation::spearman);
  for (const CodedColumn& column : sample.columns) found.ranks.push_back(ranks_of(column));
  return found;
}

}  // namespace efakit
