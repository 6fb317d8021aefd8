// A code is a conventional number that lies apart from the rest of its column. Three steps, each dearer
// and rarer than the last, find it: a few rows, the columns' extremes, and a count of the values at the ends.
// The limits are heuristics: bench/false_alarms.py counts the real tables on which they fire.
#include "data/missing_codes.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "data/blocks.hpp"
#include "data/extremes.hpp"
#include "kernels/gaps.hpp"
#include "runtime/checks.hpp"
#include "runtime/message.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Message like_codes{
    "missing_codes", Kind::data,
    "In {names}, {codes} lies apart from the other values, as a code for a missing answer does, but was read "
    "as a number. If it is a code, pass missing_codes=[{codes}], which marks it as missing in every column. "
    "If not, pass missing_codes=().",
    "{names} 中的 {codes} 与其他取值相隔较远，像是缺失值代码，但已按数值读入。若确为代码，请传入 "
    "missing_codes=[{codes}]（对所有列生效）；否则请传入 missing_codes=()。"};

constexpr Index n_probes = 8;
// A long column is read in so many evenly spaced runs of rows. They miss a code that 1 row in 1,000 has at
// random with probability exp(-16).
constexpr Index n_runs = 128;
constexpr Index run_length = 128;
// A rarer code that matters shows as a deviation larger than that of those rows, by this factor.
constexpr double inflation = 1.02;
// How many distinct values are counted at each end of a column.
constexpr std::size_t n_kept = 12;
// Rating scales end here. Codes beyond it have two digits or more.
constexpr double longest_scale = 10;

bool is_whole(double value) { return value == std::floor(value); }

// -9 to -1 and 6 to 9; with either sign, 95 to 99, 995 to 999, ..., 66, 77, 88, 666, ..., and 99.9, 999.99,
// ...
bool is_conventional(double value) {
  const double size = std::abs(value);
  if (size < longest_scale) return is_whole(value) && (value < 0 || value > 5);
  if (!(size < 1e12)) return false;
  double power = 100;
  while (power <= size) power *= 10;
  const double short_by = power - size;
  if (!is_whole(size)) return std::abs(short_by - 0.1) < 1e-4 || std::abs(short_by - 0.01) < 1e-4;
  const double digit = 9 * size / (power - 1);
  return short_by <= 5 || (is_whole(digit) && digit > 5);
}

DataView every(Index step, Index n_rows, DataView data) {
  return data.visit([&](const auto* values) {
    return DataView(values, n_rows, data.cols(), step * data.row_stride(), data.col_stride());
  });
}

Matrix copy_of(DataView data) {
  require_memory(static_cast<double>(data.rows()) * static_cast<double>(data.cols()),
                 "a copy of the data without their missing codes");
  Matrix copy(data.rows(), data.cols());
  const VectorXd zeros = VectorXd::Zero(data.cols());
  const VectorXd ones = VectorXd::Ones(data.cols());
  pack_block(data, zeros.data(), ones.data(), copy);
  return copy;
}

// False as soon as the rows show that the column runs on unbroken to `end`, as ordinary ones soon do.
bool may_lie_apart(DataView column, double end, double other_end) {
  if (!is_conventional(end) || (end < 0) != (end < other_end)) return false;
  const double size = std::abs(end);
  if (end < 0 && size < longest_scale && other_end >= size + 2) {
    for (Index i = 0; i < column.rows(); ++i) {
      if (column(i, 0) < 0 && !is_whole(column(i, 0))) return false;
    }
    return true;
  }
  if (size > longest_scale) {
    for (Index i = 0; i < column.rows(); ++i) {
      const double value = column(i, 0);
      if (value * end > 0 && std::abs(value - end) < std::abs(value - other_end) && !is_conventional(value))
        return false;
    }
    return true;
  }
  // A bit for each number that would join a code of one digit to the rest.
  unsigned unseen = (1U << static_cast<unsigned>(size)) - (end < 0 ? 2U : 32U);
  const double sign = end < 0 ? -1 : 1;
  for (Index i = 0; i < column.rows() && unseen != 0; ++i) {
    const double value = sign * column(i, 0);
    unseen &= ~(1U << static_cast<int>(std::min(std::max(0.0, value), size)));
  }
  return unseen != 0;
}

using Counts = std::map<double, Index>;

Counts count_ends(const MeasuredRows& measured, Index column) {
  Counts counts;
  for (Index k = 0; k < measured.rows.count; ++k) {
    const double value = measured.data(measured.rows.position(k), column);
    if (std::isnan(value)) continue;
    ++counts[value];
    if (counts.size() > 2 * n_kept) counts.erase(std::next(counts.begin(), n_kept));
  }
  return counts;
}

struct Suspect {
  double code;
  Index column;
  /// Whether this column alone is evidence enough.
  bool is_clear;
};

// `ends` run inward from one end of a column. Returns how many of them are codes.
template <class Iterator>
std::size_t peel(const Iterator& first, const Iterator& last, Index column, std::vector<Suspect>& suspects) {
  const std::vector<std::pair<double, Index>> ends(first, last);
  const double far_end = ends.back().first;
  const bool is_low = ends[0].first < far_end;
  std::size_t n_codes = 0;
  bool is_clear = false;
  Index n_rows = 0;
  double lowest_of_run = ends[0].first;
  for (std::size_t k = 0; k + 2 < ends.size(); ++k) {
    const double code = ends[k].first;
    if (!is_conventional(code) || (code < 0) != is_low) break;
    n_rows += ends[k].second;
    const auto [edge, n_at_edge] = ends[k + 1];
    const double gap = std::abs(code - edge);
    const double range = std::abs(edge - far_end);
    const bool is_scale = range <= longest_scale && std::abs(edge - ends[k + 2].first) == 1 && is_whole(edge);
    const bool is_remote = std::abs(code) > longest_scale && gap > std::max(range, longest_scale);
    bool is_apart = is_remote || (is_scale && gap >= (is_low && edge < 0 ? range : 2));
    // Negative values beside counts or amounts, unless they are one side of a scale such as -3 to 3.
    if (is_low && edge >= 0)
      is_apart = code < -1 || far_end >= (edge == 0 ? -3 * lowest_of_run : 2 - lowest_of_run);
    if (gap > 1) lowest_of_run = edge;
    if (!is_apart) continue;
    n_codes = k + 1;
    // The tail of a count has gaps too, but few rows on either side of them. And 4, 6, 8 may be cylinders.
    const bool is_marked = is_low || ends[0].first >= 9 ? gap > 1 : gap > 3;
    is_clear = is_clear || (is_marked && n_rows >= 3 && std::max(n_rows, n_at_edge) >= 10) ||
               (is_remote && (n_rows >= 2 || gap > 5 * range));
  }
  for (std::size_t k = 0; k < n_codes; ++k) suspects.push_back({ends[k].first, column, is_clear});
  return n_codes;
}

void look_closely(const MeasuredRows& measured, Index column, std::vector<Suspect>& suspects) {
  checkpoint();
  Counts counts = count_ends(measured, column);
  // Codes at one end widen the range by which those at the other are judged, so the low end has two turns.
  for (const bool is_low : {true, false, true}) {
    if (counts.size() < 3) return;
    std::size_t n_codes = is_low ? peel(counts.begin(), counts.end(), column, suspects)
                                 : peel(counts.rbegin(), counts.rend(), column, suspects);
    for (; n_codes > 0; --n_codes) counts.erase(is_low ? counts.begin() : std::prev(counts.end()));
  }
}

// The extremes of columns, from runs of rows where those vary as much as all the rows do.
Extremes long_extremes(DataView data, const double* mean, const double* std_dev) {
  const Index p = data.cols();
  const ArrayXd scale = Eigen::Map<const ArrayXd>(std_dev, p).inverse();
  Extremes found = extremes_of(data.block(0, 0, 1, p));
  ArrayXd excess = ArrayXd::Zero(p);
  MatrixXd z(run_length, p);
  for (Index run = 0; run < n_runs; ++run) {
    const DataView rows = data.block(run * (data.rows() / n_runs), 0, run_length, p);
    const Extremes own = extremes_of(rows);
    found.lowest = found.lowest.min(own.lowest);
    found.highest = found.highest.max(own.highest);
    pack_block(rows, mean, scale.data(), z);
    // A gap counts as a row of no deviation, which at worst has the whole column read.
    zero_gaps(z);
    excess += (inflation * inflation * z.colwise().squaredNorm().transpose().array()) - run_length;
  }
  return (excess > 0).all() ? found : extremes_of(data);
}

void scan(const MeasuredRows& measured, Index first, Index count, std::vector<Suspect>& suspects) {
  const Index n = measured.data.rows();
  const DataView columns = measured.data.block(0, first, n, count);
  const Extremes found = n < 4 * n_runs * run_length ? extremes_of(columns)
                                                     : long_extremes(columns, measured.mean.data() + first,
                                                                     measured.std_dev.data() + first);
  for (Index j = 0; j < count; ++j) {
    const DataView column = columns.block(0, j, n, 1);
    const double low = found.lowest[j];
    const double high = found.highest[j];
    if (may_lie_apart(column, low, high) || may_lie_apart(column, high, low))
      look_closely(measured, first + j, suspects);
  }
}

// Whole numbers may hide a code of any size. Among fractions, one shows when a few rows span less than the
// standard deviation, as eight normal values do 3 times in 1,000.
std::vector<Suspect> screen(const MeasuredRows& measured) {
  const DataView data = measured.data;
  const Index n_rows = std::min(n_probes, data.rows());
  const Index step = data.rows() > data.cols() ? data.rows() / n_rows : 1;
  const Extremes probe = extremes_of(every(step, n_rows, data));
  const auto is_clean = [&](Index j) {
    const double low = probe.lowest[j];
    const double high = probe.highest[j];
    return high - low > measured.std_dev.data()[j] && !is_whole(low) && !is_whole(high);
  };
  std::vector<Suspect> suspects;
  Index n_scanned = 0;
  for (Index j = 0; j < data.cols(); ++j) {
    const Index first = j;
    while (j < data.cols() && !is_clean(j)) ++j;
    if (j > first) scan(measured, first, j - first, suspects);
    n_scanned += j - first;
  }
  if (suspects.empty() || n_scanned == data.cols()) return suspects;
  suspects.clear();
  scan(measured, 0, data.cols(), suspects);
  return suspects;
}

}  // namespace

std::optional<Matrix> without_codes(DataView data, const Vector& codes) {
  if (codes.empty()) return {};
  const bool by_rows = is_row_major(data);
  const DataView lines = by_rows ? data.transposed() : data;
  return lines.visit([&]<class T>(const T* values) -> std::optional<Matrix> {
    // In the data's own precision, in which 99.9 was rounded.
    const std::vector<T> own(codes.begin(), codes.end());
    const auto at = [&](Index i, Index j) {
      return values[(i * lines.row_stride()) + (j * lines.col_stride())];
    };
    std::optional<Matrix> copy;
    for (Index j = 0; j < lines.cols(); ++j) {
      if (j % 1024 == 0 || !by_rows) checkpoint();
      for (Index i = 0; i < lines.rows(); ++i) {
        if (std::ranges::find(own, at(i, j)) == own.end()) continue;
        if (!copy) copy = copy_of(data);
        (by_rows ? (*copy)(j, i) : (*copy)(i, j)) = not_a_number;
      }
    }
    return copy;
  });
}

Findings code_findings(const MeasuredRows& measured) {
  const std::vector<Suspect> suspects = screen(measured);
  // Short of clear evidence, a code must lie apart in a quarter of the columns, and in three or more.
  const Index enough = std::max<Index>(3, measured.data.cols() / 4);
  std::map<double, Index> evidence;
  for (const Suspect& each : suspects) evidence[each.code] += each.is_clear ? enough : 1;
  std::set<Index> columns;
  for (const Suspect& each : suspects) {
    if (evidence[each.code] >= enough) columns.insert(each.column);
  }
  if (columns.empty()) return {};
  std::string codes;
  for (const auto& [code, weight] : evidence) {
    if (weight >= enough) codes += (codes.empty() ? "" : ", ") + text(code);
  }
  return {like_codes({{"codes", std::string_view(codes)}}, {columns.begin(), columns.end()})};
}

}  // namespace efakit
