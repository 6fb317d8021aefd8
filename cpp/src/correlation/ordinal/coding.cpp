#include "correlation/ordinal/coding.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace efakit {
namespace {

/// A small hash table of the values met so far. Slot 0 stands for every NaN.
class Slots {
 public:
  static constexpr Code size = 256;

  Slots() { keys_.fill(vacant); }

  /// The value's slot, or `size` if it would be one category too many.
  Code find(double value) {
    const auto key = std::bit_cast<std::uint64_t>(value + 0.0);  // -0 + 0 is +0
    Code slot = static_cast<Code>(((key ^ (key >> 32U)) * 0x9e3779b97f4a7c15U) >> 57U) + 1;
    if (std::isnan(value)) return 0;
    for (; keys_[slot] != key; ++slot) {
      if (keys_[slot] != vacant) continue;
      if (std::ssize(used_) == max_categories) return size;
      keys_[slot] = key;
      used_.emplace_back(value, slot);
      break;
    }
    return slot;
  }

  /// Appends the values to `levels` in ascending order, and returns each slot's code.
  std::array<Code, size> sort_into(Vector& levels) {
    std::ranges::sort(used_);
    std::array<Code, size> codes{static_cast<Code>(used_.size())};
    for (const auto& [value, slot] : used_) {
      codes[slot] = static_cast<Code>(levels.size());
      levels.push_back(value);
    }
    return codes;
  }

 private:
  static constexpr std::uint64_t vacant = ~std::uint64_t{0};
  // Values hash to slots 1 to 128, and probing never runs off the end.
  static_assert(128 + max_categories < size);

  std::array<std::uint64_t, size> keys_{};
  std::vector<std::pair<double, Code>> used_;
};

using Entry = std::pair<double, Code>;

/// Deals the entries into as many buckets of equal width, which leaves a comparison sort little to do.
std::vector<Entry> sorted(const std::vector<Entry>& entries) {
  double lowest = std::numeric_limits<double>::max();
  double highest = -lowest;
  for (const Entry& entry : entries) {
    lowest = std::min(lowest, entry.first);
    highest = std::max(highest, entry.first);
  }
  const double scale = static_cast<double>(entries.size()) / (highest - lowest);
  const auto bucket_of = [&](const Entry& entry) {
    return std::isnormal(scale) ? static_cast<Index>((entry.first - lowest) * scale) : 0;
  };
  std::vector<Code> ends(entries.size() + 2);
  for (const Entry& entry : entries) ++ends[bucket_of(entry) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Entry> dealt(entries.size());
  for (const Entry& entry : entries) dealt[ends[bucket_of(entry)]++] = entry;
  Code begin = 0;
  for (const Code end : ends) {
    if (end - begin > 1) std::ranges::sort(dealt.begin() + begin, dealt.begin() + end, {}, &Entry::first);
    begin = end;
  }
  return dealt;
}

void count_levels(Coding& coding, const Vector& weights) {
  coding.counts.assign(coding.levels.size() + 1, 0);
  if (weights.empty()) {
    std::vector<Index> tally(coding.counts.size());
    for (const Code code : coding.codes) ++tally[code];
    std::ranges::transform(tally, coding.counts.begin(),
                           [](Index count) { return static_cast<double>(count); });
  } else {
    for (std::size_t i = 0; i < weights.size(); ++i) coding.counts[coding.codes[i]] += weights[i];
  }
  coding.complete = coding.counts.back() == 0;
  coding.counts.pop_back();
  coding.total = std::accumulate(coding.counts.begin(), coding.counts.end(), 0.0);
}

/// The usual answers are small whole numbers, which need no hashing. Empty for any other column.
std::optional<Coding> code_answers(DataView column, const RowSelection& selection) {
  constexpr Code n_answers = 16;
  Coding coding;
  coding.codes.resize(selection.rows.size());
  std::array<Code, n_answers + 1> tally{};
  const bool are_answers = column.visit([&](const auto* values) {
    const Index stride = column.row_stride();
    Code* code = coding.codes.data();
    for (const Index row : selection.rows) {
      const double value = values[row * stride];
      const int answer = value >= 0 && value < n_answers ? static_cast<int>(value) : int{n_answers};
      if (answer != value ? !std::isnan(value) : answer == int{n_answers}) return false;
      ++tally[*code++ = static_cast<Code>(answer)];
    }
    return true;
  });
  if (!are_answers) return {};
  std::array<Code, n_answers + 1> code_of{};
  coding.levels.reserve(n_answers);
  coding.counts.reserve(n_answers);
  for (Code answer = 0; answer <= n_answers; ++answer) {
    code_of[answer] = coding.missing();
    if (answer == n_answers || tally[answer] == 0) continue;
    coding.levels.push_back(answer);
    coding.counts.push_back(tally[answer]);
  }
  for (Code& code : coding.codes) code = code_of[code];
  coding.complete = tally[n_answers] == 0;
  coding.total = static_cast<double>(selection.rows.size() - tally[n_answers]);
  if (!selection.weights.empty()) count_levels(coding, selection.weights);
  return coding;
}

}  // namespace

std::optional<Coding> code_categories(DataView data, Index column, const RowSelection& selection) {
  if (auto answers = code_answers(data.block(0, column, data.rows(), 1), selection)) return answers;
  Coding coding;
  coding.codes.resize(selection.rows.size());
  Slots slots;
  const bool few = data.block(0, column, data.rows(), 1).visit([&](const auto* values) {
    const Index stride = data.row_stride();
    Code* code = coding.codes.data();
    for (const Index row : selection.rows) {
      *code = slots.find(values[row * stride]);
      if (*code++ == Slots::size) return false;
    }
    return true;
  });
  if (!few) return {};
  const auto code_of_slot = slots.sort_into(coding.levels);
  for (Code& code : coding.codes) code = code_of_slot[code];
  count_levels(coding, selection.weights);
  return coding;
}

Coding code_by_sorting(DataView data, Index column, const RowSelection& selection) {
  std::vector<Entry> entries;
  entries.reserve(selection.rows.size());
  for (Code i = 0; i < selection.rows.size(); ++i) {
    const double value = data(selection.rows[i], column);
    if (!std::isnan(value)) entries.emplace_back(value, i);
  }
  entries = sorted(entries);
  Coding coding;
  for (const Entry& entry : entries) {
    if (coding.levels.empty() || entry.first != coding.levels.back()) coding.levels.push_back(entry.first);
  }
  coding.codes.assign(selection.rows.size(), coding.missing());
  Code level = 0;
  for (const auto& [value, position] : entries) {
    level += static_cast<Code>(value != coding.levels[level]);
    coding.codes[position] = level;
  }
  count_levels(coding, selection.weights);
  return coding;
}

}  // namespace efakit
