#include "data/design.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message collapsed{
    "collapsed_strata", Kind::data,
    "{n_collapsed} of the strata have a single cluster or observation, which shows no sampling variance, so "
    "they were merged with others. Standard errors and tests are then somewhat conservative.",
    "有 {n_collapsed} 个层只含一个群或个案，无法估计抽样方差，因此已与其他层合并。标准误和检验会略偏保守。"};

/// The labels of the used rows.
std::vector<Index> used_labels(const std::vector<Index>& labels, Index n_rows, const UsedRows& rows,
                               const std::string& name) {
  if (labels.empty()) return {};
  if (std::ssize(labels) != n_rows) {
    throw InputError(Kind::mismatch, name + " has " + std::to_string(labels.size()) + " labels for " +
                                         std::to_string(n_rows) + " rows.");
  }
  std::vector<Index> used(static_cast<std::size_t>(rows.count));
  for (Index k = 0; k < rows.count; ++k) {
    used[k] = labels[rows.position(k)];
    if (used[k] < 0)
      throw InputError(Kind::missing_values,
                       name + " has no label for row " + std::to_string(rows.position(k)) + ".");
  }
  return used;
}

/// Numbers the distinct pairs of an outer and an inner label from 0, as they come. Returns how many there
/// are.
Index renumber(std::vector<Index>& labels, const std::vector<Index>& outer = {}) {
  std::map<std::pair<Index, Index>, Index> numbers;
  for (std::size_t k = 0; k < labels.size(); ++k) {
    labels[k] =
        numbers.try_emplace({outer.empty() ? 0 : outer[k], labels[k]}, std::ssize(numbers)).first->second;
  }
  return std::ssize(numbers);
}

void collapse_lone_strata(SurveyDesign& design, const UsedRows& rows, const Vector& frequencies) {
  std::vector<double> n_units(static_cast<std::size_t>(design.n_strata));
  Index n_seen = 0;
  for (Index k = 0; k < rows.count; ++k) {
    double& count = n_units[design.stratum_of_row[k]];
    if (design.cluster_of_row.empty()) {
      count += frequencies.empty() ? 1 : frequencies[rows.position(k)];
    } else if (design.cluster_of_row[k] == n_seen) {
      ++n_seen;
      ++count;
    }
  }
  const auto is_lone = [](double count) { return count < 2; };
  design.n_collapsed = std::ranges::count_if(n_units, is_lone);
  if (design.n_collapsed == 0) return;
  const auto preference = [&](double count) {
    return std::pair(is_lone(count) && design.n_collapsed == 1, count);
  };
  const Index host = std::ranges::min_element(n_units, {}, preference) - n_units.begin();
  for (Index& stratum : design.stratum_of_row) stratum = is_lone(n_units[stratum]) ? host : stratum;
  design.n_strata = renumber(design.stratum_of_row);
}

}  // namespace

SurveyDesign design_of(Index n_rows, const UsedRows& rows, const SampleOptions& options) {
  SurveyDesign design{.cluster_of_row = used_labels(options.clusters, n_rows, rows, "clusters"),
                      .stratum_of_row = used_labels(options.strata, n_rows, rows, "strata")};
  design.n_clusters = renumber(design.cluster_of_row, design.stratum_of_row);
  if (design.n_clusters == 1) {
    throw InputError(
        Kind::too_few_rows,
        "All the rows are in one cluster, which leaves nothing to compare it with. Leave clusters out.");
  }
  if (design.stratum_of_row.empty()) return design;
  design.n_strata = renumber(design.stratum_of_row);
  collapse_lone_strata(design, rows, options.frequencies);
  return design;
}

Findings design_findings(const SurveyDesign& design) {
  return design.n_collapsed > 0 ? Findings{collapsed({{"n_collapsed", design.n_collapsed}})} : Findings();
}

}  // namespace efakit
