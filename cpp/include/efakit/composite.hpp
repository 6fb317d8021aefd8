#pragma once

#include <vector>

#include "efakit/scores.hpp"

namespace efakit {

enum class Weighting : unsigned char {
  /// Each factor by its share of the retained variance.
  variance,
  /// The first unrotated factor alone. Refused if the indicators' weights on it differ in sign.
  first,
};

template <>
struct Choices<Weighting> {
  static constexpr auto option = "weights";
  static constexpr std::array names{"variance", "first"};
};

struct CompositeOptions {
  Weighting weighting = Weighting::variance;
  /// One for each factor, used as they are. If given, they replace `weighting`.
  Vector weights;
  /// The indicators that count against a row.
  std::vector<Index> less_is_better;
  ScoreMethod method = ScoreMethod::regression;
};

struct Composite {
  /// NaN for a row with no values, an incomplete row if the sample deletes listwise, and among the sample's
  /// own rows one of weight 0.
  Vector score;
  /// 1 is the highest score. Ties share the best of their ranks. NaN for a row without a score.
  Vector rank;
  /// The weight of each factor's score, negative where the factor was turned round.
  Vector weights;
};

/// Each factor is first turned so that its loadings, with those of `less_is_better` negated, sum to 0
/// or more. The result is that of an analysis in which those indicators were negated from the start.
[[nodiscard]] EFAKIT_API Composite composite(const Fit& fit, DataView data,
                                             const CompositeOptions& options = {});
[[nodiscard]] EFAKIT_API Composite composite(const Pca& pca, DataView data,
                                             const CompositeOptions& options = {});

/// Each row's rank on each factor, from the factors' `scores` of the rows that `composite` ranks. Rank 1 is
/// the highest score, or the lowest on a factor of negative weight.
[[nodiscard]] EFAKIT_API Matrix factor_ranks(const Matrix& scores, const Composite& composite);

}  // namespace efakit
