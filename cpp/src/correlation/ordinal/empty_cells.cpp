#include "correlation/ordinal/empty_cells.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message too_rare{
    "rare_items", Kind::data,
    "Nearly every row gives the same answer to {names}. The other answers are too rare to meet, so the data "
    "say little of these items' correlations with one another. Consider dropping or combining them.",
    "几乎所有个案对 {names} "
    "的回答都相同。其余回答太少，难以同时出现，因此数据几乎不能说明这些题项之间的相关。"
    "可考虑去掉或合并它们。"};

constexpr double added_count = 0.5;
/// The empty cells get at most this multiple of what independence expects there. Without a limit, two
/// unrelated items that 3 in 1,000 endorse correlate at 0.65, and with it at 0.17. Of 1, 2, 4, 8 and no
/// limit, 4 gave the least worst error for true correlations of 0 to 0.45 and items of 0.1% to 3%.
constexpr double most_times_expected = 4;

bool is_monotone(const In& counts, int direction) {
  Index reached = 0;
  for (Index step = 0; step < counts.cols(); ++step) {
    const Index b = direction > 0 ? step : counts.cols() - 1 - step;
    for (Index a = 0; a < counts.rows(); ++a) {
      if (counts(a, b) == 0) continue;
      if (a < reached) return false;
      reached = a;
    }
  }
  return true;
}

bool one_item_determines_the_other(const In& counts) {
  const auto occupied = counts.array() > 0;
  return occupied.rowwise().count().maxCoeff() == 1 || occupied.colwise().count().maxCoeff() == 1;
}

}  // namespace

TableShape shape_of(const In& counts) {
  const bool rising = is_monotone(counts, 1);
  const bool falling = is_monotone(counts, -1);
  return {.rising = rising,
          .falling = falling,
          .needs_correction = rising != falling && !one_item_determines_the_other(counts)};
}

void correct_for_continuity(Out counts) {
  const VectorXd row_shares = counts.rowwise().sum() / counts.sum();
  double expected_in_empty = 0;
  double longest_step = most_times_expected;
  for (Index b = 0; b < counts.cols(); ++b) {
    const double total = counts.col(b).sum();
    for (Index a = 0; a < counts.rows(); ++a) {
      const double excess = counts(a, b) - (row_shares[a] * total);
      if (counts(a, b) == 0) expected_in_empty -= excess;
      // No cell gives up more than half of what it holds. In a 2 x 2 table only weights make that bind.
      if (excess > 0) longest_step = std::min(longest_step, counts(a, b) / (2 * excess));
    }
  }
  const double step = std::min(added_count / expected_in_empty, longest_step);
  for (Index b = 0; b < counts.cols(); ++b) {
    const double total = counts.col(b).sum();
    counts.col(b) += step * ((total * row_shares) - counts.col(b));
  }
}

Findings rare_item_findings(const CodedSample& sample) {
  std::vector<Index> items;
  for (Index j = 0; j < std::ssize(sample.columns); ++j) {
    const Coding& coding = sample.columns[j].coding;
    if (!sample.columns[j].latent) continue;
    const double others = coding.total - std::ranges::max(coding.counts);
    if (most_times_expected * others * others / coding.total < added_count) items.push_back(j);
  }
  return items.size() < 2 ? Findings() : Findings{too_rare({}, std::move(items))};
}

}  // namespace efakit
