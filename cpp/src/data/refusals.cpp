#include "data/refusals.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "data/extremes.hpp"
#include "data/given_matrix.hpp"
#include "linalg/dense.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

constexpr double fewest_rows = 3;
constexpr double largest_spread = 1e300;
constexpr auto rescale_message =
    "The values of {columns} are too large or too small to compute with. Rescale them.";

// For each column, how many of the weighted rows of `kind` have a value that `counts`.
Vector tally(DataView data, const Vector& weights, const RowKinds& kinds, RowKind kind, const auto& counts,
             Index& n_rows) {
  Vector totals(static_cast<std::size_t>(data.cols()));
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    if (kinds[i] != kind || (!weights.empty() && weights[i] == 0)) continue;
    ++n_rows;
    for (Index j = 0; j < data.cols(); ++j)
      totals.data()[j] += counts(data(static_cast<Index>(i), j)) ? 1 : 0;
  }
  return totals;
}

std::vector<Index> positive(const Vector& totals) {
  return columns_where(std::ssize(totals), [&](Index j) { return totals.data()[j] > 0; });
}

}  // namespace

void check_shape(DataView data) {
  if (data.cols() == 0) throw InputError("The data have no columns.");
  require_memory(16.0 * static_cast<double>(data.cols()), "the means and deviations of the columns");
  if (resembles_matrix(data)) {
    throw InputError(
        "This is a correlation or covariance matrix, not rows of observations. Pass it through "
        "Sample.from_matrix(matrix, n_obs), without any means or deviations that stand beside it.");
  }
}

void check_finite(DataView data, const Vector& weights, const RowKinds& kinds) {
  Index n_rows = 0;
  const Vector totals =
      tally(data, weights, kinds, RowKind::infinite, [](double value) { return std::isinf(value); }, n_rows);
  if (n_rows == 0) return;
  throw InputError("There are infinite values in {columns}. Correct them, or mark them as missing with NaN.",
                   positive(totals));
}

void count_gaps(DataView data, const Vector& weights, const RowKinds& kinds, Moments& moments) {
  moments.n_incomplete = 0;
  moments.n_missing = tally(
      data, weights, kinds, RowKind::incomplete, [](double value) { return std::isnan(value); },
      moments.n_incomplete);
}

void check_gaps(const Moments& moments, Missing missing) {
  if (moments.n_incomplete == 0) return;
  const Index n_rows = moments.n_complete + moments.n_incomplete;
  const auto empty = columns_where(std::ssize(moments.n_missing), [&](Index j) {
    return moments.n_missing.data()[j] == static_cast<double>(n_rows);
  });
  if (!empty.empty())
    throw InputError(Kind::missing_values, "Every value is missing in {columns}. Drop what is empty.", empty);
  if (missing != Missing::raise) return;
  throw InputError(Kind::missing_values,
                   "There are missing values in {columns}. Choose a policy with Sample(data, missing=...): "
                   "\"listwise\" (keeps " +
                       std::to_string(moments.n_complete) + " of " + std::to_string(n_rows) +
                       R"( rows), "pairwise", "mean" or "fiml".)",
                   positive(moments.n_missing));
}

void check_size(double weight, Index n_rows, Index n_deleted) {
  if (weight >= fewest_rows) return;
  if (static_cast<double>(n_rows) >= fewest_rows) {
    throw InputError(
        Kind::too_few_rows,
        "The frequencies sum to " + text(weight) +
            ", and at least 3 observations are needed. If they are not counts, pass them as weights=.");
  }
  const std::string found = "At least 3 rows are needed, and there are " + std::to_string(n_rows);
  if (n_deleted == 0) throw InputError(Kind::too_few_rows, found + ".");
  throw InputError(Kind::too_few_rows, found + " after listwise deletion of " + std::to_string(n_deleted) +
                                           R"(. Try missing="pairwise" or "fiml".)");
}

void check_spread(const Vector& spread) {
  const auto where = [&](const auto& is_at_fault) {
    return columns_where(std::ssize(spread), [&](Index j) { return is_at_fault(spread.data()[j]); });
  };
  if (const auto constant = where([](double value) { return value == 0; }); !constant.empty()) {
    throw InputError(
        Kind::constant,
        "The values of {columns} are constant, so they have no correlations. Drop what is constant.",
        constant);
  }
  const auto extreme =
      where([](double value) { return !(value < largest_spread) || value < 1 / largest_spread; });
  if (!extreme.empty()) throw InputError(Kind::scale, rescale_message, extreme);
}

void check_spread_of_used_rows(const Vector& spread, std::optional<DataView> data) {
  const auto flattened = columns_where(std::ssize(spread), [&](Index j) {
    if (spread.data()[j] != 0 || !data) return spread.data()[j] == 0;
    const Extremes ends = extremes_of(data->block(0, j, data->rows(), 1));
    return ends.lowest[0] < ends.highest[0];
  });
  if (flattened.empty()) return;
  throw InputError(Kind::constant,
                   "The values of {columns} are constant in the rows used, which are those that listwise "
                   "deletion and weights of 0 leave. Drop what is constant, or the columns whose gaps remove "
                   "the other rows.",
                   flattened);
}

void refuse_magnitude(DataView data) {
  throw InputError(Kind::scale, rescale_message, columns_where(data.cols(), [&](Index j) {
                     for (Index i = 0; i < data.rows(); ++i) {
                       if (std::abs(data(i, j)) > largest_spread) return true;
                     }
                     return false;
                   }));
}

}  // namespace efakit
