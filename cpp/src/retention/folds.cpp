#include "retention/folds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "correlation/design.hpp"
#include "correlation/state.hpp"
#include "data/segments.hpp"
#include "efakit/memory.hpp"
#include "retention/item_columns.hpp"
#include "runtime/draws.hpp"

namespace efakit {
namespace {

/// For each used row, a number from 0 that identical rows share. It is the rank of a random sum of the row's
/// standardised values, and so depends neither on the order of the rows nor on the variables' units.
std::vector<Index> distinct_rows(const Sample& sample, Random& random) {
  const DataView data = sample.data().value_or(DataView());
  const UsedRows& rows = sample.state().rows;
  Vector direction(static_cast<std::size_t>(data.cols()));
  draw_normals(random, direction);
  map(direction).array() /= map(sample.std_dev()).array();
  const Vector& mean = sample.mean();
  std::vector<std::pair<double, Index>> sums(rows.count);
  const double flops = flops_per_read * static_cast<double>(rows.count) * static_cast<double>(data.cols());
  for_each_segment(rows.count, flops, [&](Span segment) {
    for_each_piece(segment, 64, [&](Span piece) {
      for (Index j = 0; j < data.cols(); ++j) {
        for (Index k = piece.first; k < piece.first + piece.size; ++k) {
          const double term = (data(rows.position(k), j) - mean[j]) * direction[j];
          sums[k] = {sums[k].first + (std::isnan(term) ? 0 : term), k};
        }
      }
    });
  });
  std::ranges::sort(sums);
  std::vector<Index> ranks(rows.count);
  for (Index k = 1; k < rows.count; ++k)
    ranks[sums[k].second] = ranks[sums[k - 1].second] + (sums[k].first > sums[k - 1].first ? 1 : 0);
  return ranks;
}

std::vector<Index> counting_to(Index count) {
  std::vector<Index> numbers(count);
  std::iota(numbers.begin(), numbers.end(), Index{0});
  return numbers;
}

}  // namespace

std::vector<Vector> deal_folds(const Sample& sample, Index n_folds, std::uint64_t seed) {
  const Sample::State& state = sample.state();
  const UsedRows& rows = state.rows;
  Random random(seed);
  const bool has_clusters = state.design.n_clusters > 0;
  const bool splits_rows = !has_clusters && has_items(sample, sample.n_variables());
  const std::vector<Index> units = has_clusters  ? state.design.cluster_of_row
                                   : splits_rows ? counting_to(rows.count)
                                                 : distinct_rows(sample, random);
  std::vector<Index> turns = counting_to(std::ranges::max(units) + 1);
  shuffle(random, turns.size(), [&](std::uint64_t i, std::uint64_t j) { std::swap(turns[i], turns[j]); });
  n_folds = std::min(n_folds, std::ssize(turns));

  const auto n_rows = static_cast<std::size_t>(state.data.value_or(DataView()).rows());
  require_memory(static_cast<double>(n_folds) * static_cast<double>(n_rows), "the folds");
  std::vector<Vector> folds(n_folds, Vector(n_rows));
  const VectorXd frequencies = row_frequencies(sample);
  for (Index k = 0; k < rows.count; ++k) {
    const Index row = rows.position(k);
    // All but the first of a row's observations fall at random: a multinomial, as binomials in turn.
    double left = splits_rows ? std::max(std::floor(std::min(frequencies[k], 1e15)) - 1, 0.0) : 0;
    folds[turns[units[k]] % n_folds][row] = frequencies[k] - left;
    for (Index fold = 0; left > 0; ++fold) {
      const auto count = static_cast<double>(
          draw_binomial(random, static_cast<std::int64_t>(left), 1 / static_cast<double>(n_folds - fold)));
      folds[fold][row] += count;
      left -= count;
    }
  }
  return folds;
}

}  // namespace efakit
