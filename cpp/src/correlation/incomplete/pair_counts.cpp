#include "correlation/incomplete/pair_counts.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

#include "efakit/memory.hpp"
#include "runtime/message.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Message thin{
    "thin_pair", Kind::data,
    "Few rows have both values of {pairs}: as few as {n_rows}, where the median pair has {median}. Such a "
    "correlation is far less precise than the others, and can distort the factors. Consider dropping one of "
    "the pair.",
    "{pairs} 同时有值的个案很少：最少只有 {n_rows} 个，而各对变量的中位数为 {median} 个。"
    "这样的相关系数远不如其他的精确，可能使因子失真。可考虑去掉其中一个变量。"};

// A thin pair's standard error, about 1 / sqrt(n), is over 0.1 and over twice that of the median pair.
constexpr double enough_rows = 100;
constexpr double least_share_of_median = 0.25;

}  // namespace

// A pair has all the rows, less those that lack each of the two, plus those that lack both.
MatrixXd counts_beside_weights(const Sample::State& state) {
  if (!state.rows.weights.is_sampling || state.options.keeps_weight_total || !state.data) return {};
  const DataView data = *state.data;
  const Vector& frequencies = state.options.frequencies;
  const Index p = data.cols();
  require_memory(static_cast<double>(p) * static_cast<double>(p), "the pairs' numbers of rows");
  MatrixXd counts = MatrixXd::Zero(p, p);
  std::vector<Index> gaps(p);
  for (Index k = 0; k < state.rows.count; ++k) {
    if (k % 1024 == 0) checkpoint();
    const Index row = state.rows.position(k);
    if ((*state.kinds)[row] == RowKind::complete) continue;
    Index m = 0;
    for (Index j = 0; j < p; ++j) {
      gaps[m] = j;
      m += static_cast<Index>(std::isnan(data(row, j)));
    }
    const double frequency = frequencies.empty() ? 1 : frequencies[row];
    for (Index b = 0; b < m; ++b) {
      for (Index a = b; a < m; ++a) counts(gaps[a], gaps[b]) += frequency;
    }
  }
  const VectorXd lost = counts.diagonal();
  for (Index j = 0; j < p; ++j)
    counts.col(j).tail(p - j).array() += state.rows.weights.count - lost[j] - lost.tail(p - j).array();
  return counts;
}

Findings thin_pair_findings(const MatrixXd& counts) {
  Vector all;
  for (Index j = 0; j < counts.cols(); ++j)
    all.insert(all.end(), counts.col(j).begin() + j + 1, counts.col(j).end());
  // Without a pair under that share of the largest, there is no need to find the median.
  if (all.empty() ||
      map(all).minCoeff() >= std::min(enough_rows, least_share_of_median * map(all).maxCoeff()))
    return {};
  const auto median = all.begin() + (std::ssize(all) / 2);
  std::ranges::nth_element(all, median);
  std::vector<std::tuple<double, Index, Index>> found;
  for (Index j = 0; j < counts.cols(); ++j) {
    for (Index i = j + 1; i < counts.rows(); ++i) {
      if (counts(i, j) < std::min(enough_rows, least_share_of_median * *median))
        found.emplace_back(counts(i, j), j, i);
    }
  }
  if (found.empty()) return {};
  std::ranges::sort(found);
  std::vector<Index> pairs;
  for (const auto& [count, first, second] : found) pairs.insert(pairs.end(), {first, second});
  return {thin({{"n_rows", std::get<0>(found.front())}, {"median", *median}}, std::move(pairs))};
}

}  // namespace efakit
