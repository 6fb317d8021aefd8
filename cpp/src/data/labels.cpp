#include "data/labels.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/blocks.hpp"
#include "linalg/products.hpp"
#include "runtime/message.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Message alphabetical{
    "alphabetical_labels", Kind::data,
    "The answers in {names} are in alphabetical order, and were scored 1, 2, ... as {labels}. Unless that is "
    "the scale's order, declare it, as with pandas.CategoricalDtype(labels, ordered=True), or read the "
    "file's numbers with convert_categoricals=False.",
    "{names} 的选项按字符顺序排列，已依次计为 1、2……：{labels}。若这不是量表的顺序，请用 "
    "pandas.CategoricalDtype(labels, ordered=True) 指定顺序，或用 convert_categoricals=False "
    "读取文件中的数值。"};

constexpr Message partly_labelled{
    "partly_labelled", Kind::data,
    "Only some answers in {names} have labels ({labels}), and the numbers behind those are unknown. The "
    "answers "
    "were scored 1, 2, ..., which closes any gaps in the scale. Read the file's numbers with "
    "convert_categoricals=False.",
    "{names} 只有部分选项带标签（{labels}），其对应的数值未知。各选项已依次计为 "
    "1、2……，量表中的间隔因此丢失。请用 convert_categoricals=False 读取文件中的数值。"};

constexpr Message non_answer{
    "non_answer", Kind::data,
    "In {names}, {labels} was scored as an end of the scale, but the rows that have it are not at that end "
    "on "
    "the other variables. If it is no answer, pass missing_codes=[{labels}]. If it is one, check the order "
    "of "
    "the categories, or pass missing_codes=().",
    "{names} 中的 {labels} "
    "被计为量表的一端，但选择它的个案在其他变量上并不处于这一端。若它表示未作答，请传入 "
    "missing_codes=[{labels}]；否则请检查类别的顺序，或传入 missing_codes=()。"};

using LabelList = std::vector<std::string>;
using LabelPlaces = std::vector<Index>;

// Three labels are in alphabetical order by chance one time in six.
constexpr std::size_t fewest_sorted = 4;
// Beside an answer that so many rows gave, the next one on the scale is unlikely to have gone unused.
constexpr double well_used = 20;
// A fall in the mean standardised score counts if it is beyond all three of these. They are heuristics.
constexpr double least_fall = 0.4;
constexpr double least_errors = 4;
constexpr double least_share_of_range = 0.25;
constexpr Index block_rows = 256;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string in_quotes(const LabelList& labels) {
  std::string list;
  for (const std::string& label : labels) {
    const char mark = label.find('\'') == std::string::npos ? '\'' : '"';
    list += (list.empty() ? "" : ", ") + (mark + label + mark);
  }
  return list;
}

// "3", "3.0" or "-3", but not "3 days".
std::optional<long long> numeral(const std::string& label) {
  char* rest = nullptr;
  const long long value = std::strtoll(label.c_str(), &rest, 10);
  const std::string_view tail(rest);
  return rest != label.c_str() && (tail.empty() || tail == ".0") ? std::optional(value) : std::nullopt;
}

// Labels such as "1 never", "level 2" or "c) often" were written to be sorted, and may be if they count up.
bool sorts_by_design(const LabelList& labels) {
  const std::string& first = labels.front();
  const auto start =
      static_cast<std::size_t>(std::ranges::mismatch(first, labels.back()).in1 - first.begin());
  std::vector<long long> numbers;
  bool is_lettered = true;
  for (char letter = first[start]; const std::string& label : labels) {
    if (label.size() <= start) return false;
    std::size_t from = start;
    while (from > 0 && is_digit(label[from - 1])) --from;
    if (is_digit(label[from])) numbers.push_back(std::strtoll(label.c_str() + from, nullptr, 10));
    is_lettered = is_lettered && label[start] == letter++ && label[start + 1] < 'A';
  }
  return numbers.size() + 1 >= labels.size() ? std::ranges::is_sorted(numbers) : is_lettered;
}

bool is_alphabetical(const LabelList& labels) {
  LabelList folded = labels;
  for (std::string& label : folded) {
    for (char& letter : label)
      letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter | 32) : letter;
  }
  return labels.size() >= fewest_sorted &&
         (std::ranges::is_sorted(labels) || std::ranges::is_sorted(folded)) && !sorts_by_design(labels);
}

// For each category of a column: how many rows have it, and the sum of their scores on the other variables.
struct Profile {
  ArrayXd counts;
  ArrayXd sums;
};

// A row's score for a column is the sum of its other standardised values, weighted by their correlations with
// that column. The scores are then scaled to a mean square of 1.
std::vector<Profile> profiles(const MeasuredRows& measured, const Matrix& corr,
                              const std::vector<LabelList>& labels) {
  const DataView data = measured.data;
  const Index p = data.cols();
  std::vector<Profile> found;
  found.reserve(labels.size());
  for (const LabelList& own : labels)
    found.push_back({ArrayXd::Zero(std::ssize(own)), ArrayXd::Zero(std::ssize(own))});
  const VectorXd scale = map(measured.std_dev).cwiseInverse();
  ArrayXd squares = ArrayXd::Zero(p);
  for (Index first = 0; first < data.rows(); first += block_rows) {
    checkpoint();
    MatrixXd z(std::min(block_rows, data.rows() - first), p);
    pack_block(data.block(first, 0, z.rows(), p), measured.mean.data(), scale.data(), z);
    z = z.array().isFinite().select(z, 0.0);
    const MatrixXd scores = multiply(z, corr) - z;
    for (Index j = 0; j < p; ++j) {
      Profile& profile = found[static_cast<std::size_t>(j)];
      for (Index i = 0; i < z.rows(); ++i) {
        const double code = data(first + i, j);
        if (!(code >= 1 && code <= static_cast<double>(profile.counts.size()))) continue;
        profile.counts[static_cast<Index>(code) - 1] += 1;
        profile.sums[static_cast<Index>(code) - 1] += scores(i, j);
        squares[j] += scores(i, j) * scores(i, j);
      }
    }
  }
  for (Index j = 0; Profile& profile : found) {
    if (squares[j] > 0) profile.sums *= std::sqrt(profile.counts.sum() / squares[j]);
    ++j;
  }
  return found;
}

// Whether numerals and words are mixed so that the scale may have unused points among them.
bool hides_gaps(const LabelList& labels, const ArrayXd& counts) {
  std::vector<long long> offsets;
  bool is_thin = false;
  for (std::size_t k = 0; k < labels.size(); ++k) {
    const std::optional<long long> value = numeral(labels[k]);
    if (!value) continue;
    offsets.push_back(*value - static_cast<long long>(k));
    const bool is_beside_word = (k > 0 && !numeral(labels[k - 1]) && *value != 1) ||
                                (k + 1 < labels.size() && !numeral(labels[k + 1]));
    is_thin = is_thin || (is_beside_word && counts[static_cast<Index>(k)] < well_used);
  }
  if (offsets.empty() || offsets.size() == labels.size()) return false;
  // A scale starts at 0 or 1, or lies around 0.
  return is_thin || offsets[0] > 1 || std::ranges::count(offsets, offsets[0]) != std::ssize(offsets);
}

// Mean scores rise along a scale. These categories lie past its peak or before its trough, and well off it.
LabelList out_of_line(const LabelList& labels, const Profile& profile) {
  const ArrayXd variances = profile.counts.max(1e-9).inverse();
  const ArrayXd means = profile.sums * variances;
  Index peak = 0;
  Index trough = 0;
  (means - (2 * variances.sqrt())).maxCoeff(&peak);
  (means + (2 * variances.sqrt())).minCoeff(&trough);
  const double least = std::max(least_fall, least_share_of_range * (means[peak] - means[trough]));
  const auto falls = [&](Index from, Index to) {
    return from < to && means[from] - means[to] >
                            std::max(least, least_errors * std::sqrt(variances[from] + variances[to]));
  };
  // A non-answer may be the peak or the trough itself. It then lies at the wrong end of a rising scale.
  const Index last = means.size() - 1;
  if (trough > peak && trough == last) means.head(last).minCoeff(&trough);
  if (trough > peak && peak == 0) {
    means.tail(last).maxCoeff(&peak);
    ++peak;
  }
  LabelList found;
  for (Index k = 0; k <= last && trough < peak; ++k) {
    if (falls(peak, k) || falls(k, trough)) found.push_back(labels[static_cast<std::size_t>(k)]);
  }
  return found;
}

// One finding for all the columns, which quotes the labels of the first.
struct Alarm {
  LabelList labels;
  LabelPlaces columns;

  void add(const LabelList& own, const LabelPlaces& more) {
    if (columns.empty()) labels = own;
    columns.insert(columns.end(), more.begin(), more.end());
  }
  void raise(const Message& message, Findings& findings) {
    if (columns.empty()) return;
    std::ranges::sort(columns);
    findings.push_back(message({{"labels", std::string_view(in_quotes(labels))}}, columns));
  }
};

}  // namespace

Findings label_findings(const MeasuredRows& measured, const Matrix& corr, const SampleOptions& options) {
  if (options.labels.empty()) return {};
  if (std::ssize(options.labels) != measured.data.cols())
    throw InputError(Kind::mismatch, "The labels must be one list for each column, or none at all.");
  const std::vector<Profile> each = profiles(measured, corr, options.labels);
  std::map<LabelList, LabelPlaces> scales;
  for (Index j = 0; const LabelList& labels : options.labels) scales[labels].push_back(j++);
  Alarm sorted;
  Alarm partial;
  Alarm stray;
  for (const auto& [labels, columns] : scales) {
    if (labels.size() < 3) continue;
    // Items that share their labels are judged together.
    Profile pooled{ArrayXd::Zero(std::ssize(labels)), ArrayXd::Zero(std::ssize(labels))};
    for (const Index j : columns) {
      pooled.counts += each[static_cast<std::size_t>(j)].counts;
      pooled.sums += each[static_cast<std::size_t>(j)].sums;
    }
    if (is_alphabetical(labels)) {
      sorted.add(labels, columns);
      continue;
    }
    if (hides_gaps(labels, pooled.counts / static_cast<double>(columns.size()))) partial.add(labels, columns);
    for (const std::string& label : out_of_line(labels, pooled)) {
      if (std::ranges::count(stray.labels, label) == 0) stray.labels.push_back(label);
    }
  }
  const bool has_no_codes = options.missing_codes && options.missing_codes->empty();
  for (Index j = 0; const LabelList& labels : options.labels) {
    if (!has_no_codes && std::ranges::find_first_of(labels, stray.labels) != labels.end())
      stray.columns.push_back(j);
    ++j;
  }
  Findings found;
  sorted.raise(alphabetical, found);
  partial.raise(partly_labelled, found);
  stray.raise(non_answer, found);
  return found;
}

}  // namespace efakit
