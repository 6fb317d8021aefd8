#include "correlation/ordinal/product_moment.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace efakit {

Vector standard_scores(const Vector& levels, const Vector& counts, Scoring scoring) {
  Index first = 0;
  Index last = std::ssize(counts) - 1;
  while (first < last && counts[first] == 0) ++first;
  while (first < last && counts[last] == 0) --last;
  if (first >= last) return {};

  Vector scores(counts.size());
  // Both kinds of score start within [0, 2], whatever the units.
  const double per_count = 1 / map(counts).sum();
  const double magnitude = std::max(std::abs(levels[first]), std::abs(levels[last]));
  const double unit = std::ldexp(1.0, std::min(-std::ilogb(magnitude) - 1, 1000));
  double below = 0;
  for (Index level = first; level <= last; ++level) {
    scores[level] = scoring == Scoring::midranks ? (below + (counts[level] / 2)) * per_count
                                                 : (levels[level] * unit) - (levels[first] * unit);
    below += counts[level];
  }
  auto z = map(scores).array();
  z -= (z * map(counts).array()).sum() * per_count;
  z *= 1 / std::sqrt((z.square() * map(counts).array()).sum() * per_count);
  return scores;
}

double product_moment(const Coding& x, const Coding& y, const Vector& weights, Scoring scoring) {
  // No branches, since gaps fall at random: a missing value is one more level, whose score is 0.
  Vector x_counts(x.levels.size() + 1);
  Vector y_counts(y.levels.size() + 1);
  const Code x_missing = x.missing();
  const Code y_missing = y.missing();
  for (std::size_t i = 0; i < x.codes.size(); ++i) {
    const double weight = weights.empty() ? 1 : weights[i];
    x_counts[std::max(x.codes[i], x_missing * static_cast<Code>(y.codes[i] == y_missing))] += weight;
    y_counts[std::max(y.codes[i], y_missing * static_cast<Code>(x.codes[i] == x_missing))] += weight;
  }
  x_counts.back() = y_counts.back() = 0;
  Vector x_scores = standard_scores(x.levels, x_counts, scoring);
  Vector y_scores = standard_scores(y.levels, y_counts, scoring);
  if (x_scores.empty() || y_scores.empty()) return not_a_number;
  x_scores.back() = y_scores.back() = 0;
  double sum = 0;
  for (std::size_t i = 0; i < x.codes.size(); ++i)
    sum += (weights.empty() ? 1 : weights[i]) * x_scores[x.codes[i]] * y_scores[y.codes[i]];
  return sum / map(x_counts).sum();
}

double product_moment(const Coding& x, const Coding& y, const Table& table, Scoring scoring) {
  const In counts = table.counts();
  const Vector x_scores = standard_scores(x.levels, to_vector(counts.rowwise().sum()), scoring);
  const Vector y_scores = standard_scores(y.levels, to_vector(counts.colwise().sum().transpose()), scoring);
  if (x_scores.empty() || y_scores.empty()) return not_a_number;
  double sum = 0;
  for (Index b = 0; b < counts.cols(); ++b) sum += counts.col(b).dot(map(x_scores)) * y_scores[b];
  return sum / counts.sum();
}

MatrixXd product_moments(const std::vector<ScoredColumn>& columns, const Vector& weights) {
  constexpr Index block_rows = 256;
  const Index p = std::ssize(columns);
  if (p == 0) return {};
  const Index n = std::ssize(columns[0].coding->codes);
  MatrixXd sums = MatrixXd::Zero(p, p);
  MatrixXd buffer(std::min(block_rows, n), p);
  for (Index first = 0; first < n; first += block_rows) {
    checkpoint();
    auto block = buffer.topRows(std::min(block_rows, n - first));
    for (Index j = 0; j < p; ++j) {
      const Code* codes = &columns[j].coding->codes[first];
      const double* scores = columns[j].scores->data();
      for (Index i = 0; i < block.rows(); ++i) block(i, j) = scores[codes[i]];
    }
    if (!weights.empty())
      block.array().colwise() *= map(weights).segment(first, block.rows()).array().sqrt().eval();
    cross_lower(block, sums, Into::add);
  }
  return sums / columns[0].coding->total;
}

}  // namespace efakit
