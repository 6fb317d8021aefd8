// The scales that a fit suggests: which items make up each factor, and how reliable their sum is.
#pragma once

#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "efakit/choices.hpp"
#include "efakit/fit.hpp"
#include "efakit/matrix.hpp"

namespace efakit {

/// A factor's items, by their positions among the fit's variables.
struct ScaleKey {
  std::vector<Index> items;
  /// Those of them that count in reverse.
  std::vector<Index> reversed;
  /// The one that loads most, if there are any.
  Index marker = 0;
};

/// Whether the first factor is a general one, as under a bifactor rotation of three or more.
[[nodiscard]] EFAKIT_API bool has_general_factor(const Fit& fit);

/// An item belongs to the factor of its largest standardised loading, if that reaches `min_loading`, and is
/// keyed by its sign. A general factor has every item, and the others are group factors. Unset, `min_loading`
/// is 0.3, or 0.2 for group factors.
[[nodiscard]] EFAKIT_API std::vector<ScaleKey> scale_keys(const Fit& fit,
                                                          std::optional<double> min_loading = {});

struct SubscaleOptions {
  /// As in scale_keys.
  std::optional<double> min_loading;
  /// Of the intervals.
  double level = 0.95;
};

/// The sum of one factor's keyed items, in the rows that the fit used. What is undefined is NaN, and
/// `findings` says why.
struct Subscale {
  static constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

  ScaleKey key;
  /// As in Reliability. A general factor's omega is that of all the factors.
  double alpha = undefined;
  double omega = undefined;
  std::pair<double, double> alpha_interval{undefined, undefined};
  std::pair<double, double> omega_interval{undefined, undefined};
  /// With a general factor: the shares of the sum's variance that it explains, and that the scale's own group
  /// factor does. For the general factor's scale, the second is of all the group factors.
  double omega_general = undefined;
  double omega_group = undefined;
  /// For each item, or empty.
  Vector item_total;
  Vector alpha_if_dropped;
  Findings findings;
};

struct Subscales {
  std::vector<Subscale> factors;
  bool has_general_factor = false;
  /// The variables that no factor has, other than a general one.
  std::vector<Index> unassigned;
  /// The one that was used.
  double min_loading = 0;
  double level = 0;
  /// Whether the intervals come from the rows. Otherwise they assume normality.
  bool is_robust = false;
};

[[nodiscard]] EFAKIT_API Subscales subscales(const Fit& fit, const SubscaleOptions& options = {});

/// Of the general factor and the group factors of the fit's Schmid-Leiman solution, which has these loadings
/// and reversed these items.
[[nodiscard]] EFAKIT_API Subscales subscales(const Fit& fit, const Matrix& schmid_leiman_loadings,
                                             const std::vector<Index>& reversed,
                                             const SubscaleOptions& options = {});

enum class ScaleScore : unsigned char { mean, sum };

template <>
struct Choices<ScaleScore> {
  static constexpr auto option = "kind";
  static constexpr std::array names{"mean", "sum"};
};

struct ScaleScoreOptions {
  /// The sum of an incomplete row is its mean times the number of items.
  ScaleScore kind = ScaleScore::mean;
  /// A row that answers a smaller share of a scale's items, or none, gets NaN.
  double min_answered = 0.5;
  /// A reversed answer x counts as lowest + highest - x. Unset: the extremes of the scale's items in the
  /// sample.
  std::optional<std::pair<double, double>> answer_range;
};

/// A column for each key, and a row for each row of `data`, which has the sample's variables.
[[nodiscard]] EFAKIT_API Matrix scale_scores(const Sample& sample, const std::vector<ScaleKey>& keys,
                                             DataView data, const ScaleScoreOptions& options = {});

}  // namespace efakit
