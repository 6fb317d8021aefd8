// Sums are taken about a guessed centre (the shifted algorithm of Chan, Golub and LeVeque 1983). They
// show afterwards whether the guess lost digits or the squares left the range of doubles; only then
// is the pass repeated, about a better centre and in other units.
#include "correlation/pearson/measure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "correlation/pearson/sums.hpp"
#include "data/segments.hpp"
#include "linalg/products.hpp"

namespace efakit {
namespace {

// Within this and its reciprocal, even a product of two mean squares is a normal double.
constexpr double largest_mean_square = 1e150;
// The share of a sum of squares that may come from the centre's distance to the mean. Removing it
// multiplies the rounding error by 1 / (1 - share) = 200, which costs under 8 of a double's 53 bits.
constexpr double largest_offset_share = 0.995;
// One to find the units, one to find the centre, and one with both.
constexpr int max_passes = 3;

enum class PassResult : unsigned char { accurate, repeat, not_finite };

double first_value(DataView data, const UsedRows& rows, Index column) {
  for (Index row = 0; row < rows.count; ++row) {
    if (const double value = data(rows.position(row), column); !std::isnan(value)) return value;
  }
  return 0;
}

// The centre is the median of three values of a column. As it is one of them, a constant column sums to
// exactly 0.
ScaledData first_guess(DataView data, const UsedRows& rows) {
  ScaledData z{
      .data = data, .rows = &rows, .centre = VectorXd(data.cols()), .scale = VectorXd::Ones(data.cols())};
  data.visit([&](const auto* values) {
    const auto row = [&](Index k) { return values + (rows.position(k) * data.row_stride()); };
    const std::array lines{row(0), row(rows.count / 2), row(rows.count - 1)};
    for (Index j = 0, at = 0; j < data.cols(); ++j, at += data.col_stride()) {
      const double a = lines[0][at];
      const double b = lines[1][at];
      const double c = lines[2][at];
      z.centre[j] = std::max(std::min(a, b), std::min(std::max(a, b), c));
      if (std::isnan(a + b + c)) z.centre[j] = first_value(data, rows, j);
    }
  });
  return z;
}

// Gives each of `columns` the power of two that brings its largest deviation near 1.
PassResult choose_units(ScaledData& z, const std::vector<Index>& columns) {
  VectorXd reach = VectorXd::Zero(z.n_cols());
  for_each_piece({.first = 0, .size = z.n_rows()}, 256, [&](Span rows) {
    checkpoint();
    for (const Index j : columns) {
      for (Index k = rows.first; k < rows.first + rows.size; ++k) {
        const double gap = std::abs(z.data(z.rows->position(k), j) - z.centre[j]);
        if (gap > reach[j]) reach[j] = gap;
      }
    }
  });
  PassResult verdict = PassResult::accurate;
  for (const Index j : columns) {
    if (std::isinf(reach[j])) return PassResult::not_finite;
    if (reach[j] == 0) continue;
    const double scale = std::ldexp(1.0, std::clamp(-std::ilogb(reach[j]), -1022, 1022));
    if (scale != z.scale[j]) verdict = PassResult::repeat;
    z.scale[j] = scale;
  }
  return verdict;
}

// Improves the centres and scales of z, if its sums show the need.
PassResult review(ScaledData& z, const ColumnSums& sums) {
  // Overflow alone makes a sum of squares infinite; only a gap makes it NaN.
  if (!z.centre.allFinite() || sums.second.hasNaN()) return PassResult::not_finite;
  std::vector<Index> out_of_range;
  bool recentred = false;
  for (Index j = 0; j < z.n_cols(); ++j) {
    const double weight = z.rows->weight - sums.lost[j];
    const double mean = sums.first[j] / weight;
    const double mean_square = sums.second[j] / weight;
    if (!(mean_square < largest_mean_square) || mean_square < 1 / largest_mean_square) {
      out_of_range.push_back(j);
    } else if (mean * mean > largest_offset_share * mean_square) {
      z.centre[j] += mean / z.scale[j];
      recentred = true;
    }
  }
  const PassResult verdict = out_of_range.empty() ? PassResult::accurate : choose_units(z, out_of_range);
  return verdict == PassResult::accurate && recentred ? PassResult::repeat : verdict;
}

// `take_sums` makes one pass over z.
template <class Pass>
std::optional<Moments> measure(DataView data, const UsedRows& rows, const Pass& take_sums) {
  ScaledData z = first_guess(data, rows);
  ColumnSums sums;
  for (int pass = 1;; ++pass) {
    sums = take_sums(z);
    if (pass == max_passes) break;
    const PassResult verdict = review(z, sums);
    if (verdict == PassResult::not_finite) return {};
    if (verdict == PassResult::accurate) break;
  }
  if (!sums.second.allFinite()) return {};
  const auto weight = (rows.weight - sums.lost.array()).max(std::numeric_limits<double>::min());
  const auto mean = sums.first.array() / weight;
  return Moments{
      .weight = rows.weight,
      .n_complete = rows.count,
      .n_incomplete = 0,
      .n_missing = to_vector(sums.lost),
      .origin = to_vector(z.centre),
      .offset = to_vector(mean / z.scale.array()),
      .spread = to_vector((sums.second.array() / weight - mean.square()).max(0.0).sqrt() / z.scale.array()),
      .corr = {},
      .weights = rows.weights};
}

}  // namespace

Matrix correlations_from(const MatrixXd& gram) {
  const Index p = gram.cols() - 1;
  const ArrayXd sum = gram.row(p).head(p).transpose() / std::sqrt(gram(p, p));
  const ArrayXd scatter = gram.diagonal().head(p).array() - sum.square();
  const ArrayXd scale = (scatter > 0).select(scatter.sqrt().inverse(), 0.0);
  Matrix corr(p, p);
  for (Index j = 0; j < p; ++j) {
    const Index below = p - j;
    const auto centred = gram.col(j).segment(j, below).array() - (sum.tail(below) * sum[j]);
    map(corr).col(j).tail(below) = (centred * scale[j] * scale.tail(below)).min(1.0).max(-1.0);
    corr(j, j) = scale[j] > 0 ? 1 : 0;
  }
  mirror_lower(corr);
  return corr;
}

std::optional<Moments> measure_matrix(DataView data, const UsedRows& rows) {
  const Index p = data.cols();
  MatrixXd gram;
  auto moments = measure(data, rows, [&](const ScaledData& z) {
    gram = bordered_gram(z);
    return ColumnSums{
        .lost = VectorXd::Zero(p), .first = gram.row(p).head(p), .second = gram.diagonal().head(p)};
  });
  if (moments) moments->corr = correlations_from(gram);
  return moments;
}

std::optional<Moments> measure_columns(DataView data, const UsedRows& rows) {
  return measure(data, rows, column_sums);
}

Matrix correlations_of(const ScaledData& z) { return correlations_from(bordered_gram(z)); }

}  // namespace efakit
