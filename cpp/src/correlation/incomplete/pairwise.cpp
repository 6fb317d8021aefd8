// A pair's sums are its columns' totals less the terms of the rows that lack the other column. So the
// cost is one Gram matrix of the zero-filled data and one row of additions for each gap.
#include "correlation/incomplete/pairwise.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "data/segments.hpp"
#include "kernels/gaps.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

constexpr Index block_rows = 128;
constexpr Index n_terms = 3;
// A pair whose scatter is a smaller share of its column's would lose digits in the subtraction.
constexpr double least_scatter_share = 1e-3;

// Of one variable in some rows: the weight, the weighted sum and the weighted sum of squares.
struct WeightedSums {
  double weight;
  double first;
  double second;

  [[nodiscard]] double scatter() const { return second - (first * first / weight); }
};

// Column j of `sums` holds the terms of the rows that lack variable j, and then column j of the Gram
// matrix. Its last column holds the terms of all rows.
void add_rows(const ScaledData& z, Span segment, Out sums) {
  const Index p = z.n_cols();
  const Index size = whole_packet_pairs(p);
  MatrixXd values = MatrixXd::Zero(size, block_rows);
  MatrixXd terms(n_terms * size, block_rows);
  std::array<Index, block_rows> listed{};
  for_each_piece(segment, block_rows, [&](Span rows) {
    checkpoint();
    z.pack_transposed(rows, {.first = 0, .size = p}, values);
    for (Index k = 0; k < rows.size; ++k) {
      expand_terms(&values(0, k), size, z.rows->root_weight(rows.first + k), &terms(0, k));
    }
    outer_lower(values.topLeftCorner(p, rows.size), sums.bottomLeftCorner(p, p), Into::add);
    for (Index j = 0; j <= p; ++j) {
      Index count = 0;
      for (Index k = 0; k < rows.size; ++k) {
        listed.data()[count] = k;
        count += static_cast<Index>(j == p || !(terms(j, k) > 0));
      }
      add_listed_columns(terms, listed.data(), count, &sums(0, j));
    }
  });
}

// One pair straight from the data, in two passes.
Pair measure_directly(const ScaledData& z, Index i, Index j) {
  using Point = Eigen::Array2d;
  const auto for_common_rows = [&](const auto& use) {
    for (Index k = 0; k < z.n_rows(); ++k) {
      const Point point(z.data(z.rows->position(k), i), z.data(z.rows->position(k), j));
      if (!point.hasNaN()) use(point, z.rows->root_weight(k) * z.rows->root_weight(k));
    }
  };
  checkpoint();
  const Point scale(z.scale[i], z.scale[j]);
  double weight = 0;
  Point origin = Point::Zero();
  Point sum = Point::Zero();
  for_common_rows([&](const Point& point, double row_weight) {
    if (weight == 0) origin = point;
    weight += row_weight;
    sum += row_weight * ((point - origin) * scale);
  });
  Point scatter = Point::Zero();
  double product = 0;
  for_common_rows([&](const Point& point, double row_weight) {
    const Point deviation = ((point - origin) * scale) - (sum / weight);
    scatter += row_weight * deviation.square();
    product += row_weight * deviation.prod();
  });
  return {.weight = weight,
          .corr = (scatter > 0).all() ? product / scatter.sqrt().prod() : not_a_number,
          .mean = ((origin - Point(z.centre[i], z.centre[j])) * scale) + (sum / weight),
          .scatter = scatter};
}

// Weights pass through their roots, which leaves whole counts a little off.
double tidy_count(double weight) {
  return std::abs(weight - std::rint(weight)) < 1e-10 * weight ? std::rint(weight) : weight;
}

}  // namespace

PairSums::PairSums(const ScaledData& z) : z_(z) {
  const Index p = z.n_cols();
  const double n_pairs = static_cast<double>(p) * static_cast<double>(p);
  require_memory(6 * n_pairs, "the pairwise correlations of " + std::to_string(p) + " variables");
  const double flops = static_cast<double>(z.n_rows()) * ((2 * n_pairs) + (60 * static_cast<double>(p)));
  sums_ = sum_segments(z.n_rows(), flops, (n_terms * whole_packet_pairs(p)) + p, p + 1,
                       [&](Span segment, Out sum) { add_rows(z, segment, sum); });
}

Pair PairSums::pair(Index i, Index j) const {
  const Index p = z_.n_cols();
  const Index size = whole_packet_pairs(p);
  const auto total = [&](Index own, Index term) { return sums_((term * size) + own, p); };
  const auto shared = [&](Index own, Index other) {
    const auto kept = [&](Index term) { return total(own, term) - sums_((term * size) + own, other); };
    return WeightedSums{.weight = kept(0), .first = kept(1), .second = kept(2)};
  };
  const WeightedSums a = shared(i, j);
  const WeightedSums b = shared(j, i);
  const bool accurate = a.weight > least_scatter_share * std::max(total(i, 0), total(j, 0)) &&
                        a.scatter() > least_scatter_share * total(i, 2) &&
                        b.scatter() > least_scatter_share * total(j, 2);
  if (!accurate) return measure_directly(z_, i, j);
  const double product = sums_((n_terms * size) + i, j) - (a.first * b.first / a.weight);
  return {.weight = a.weight,
          .corr = product / std::sqrt(a.scatter() * b.scatter()),
          .mean = {a.first / a.weight, b.first / b.weight},
          .scatter = {a.scatter(), b.scatter()}};
}

Pairs measure_pairs(const ScaledData& z, MatrixXd counts) {
  const Index p = z.n_cols();
  const PairSums sums(z);
  const bool weights_count = counts.size() == 0;
  Pairs pairs{.corr = Matrix(p, p, 1), .counts = std::move(counts), .n_obs = infinity};
  pairs.counts.resize(p, p);
  for (Index j = 0; j < p; ++j) {
    if (weights_count) pairs.counts(j, j) = tidy_count(sums.weight_of(j));
    for (Index i = j + 1; i < p; ++i) {
      const Pair pair = sums.pair(i, j);
      double& count = pairs.counts(i, j);
      if (weights_count) count = tidy_count(pair.weight);
      if (count < 3) {
        throw InputError(Kind::too_few_rows,
                         "Only " + text(count) +
                             " rows have values in both of {columns}, and their "
                             "correlation needs at least 3. Drop one of the two.",
                         {j, i});
      }
      pairs.n_obs = std::min(pairs.n_obs, count);
      pairs.corr(i, j) = pairs.corr(j, i) = std::clamp(pair.corr, -1.0, 1.0);
    }
  }
  return pairs;
}

}  // namespace efakit
