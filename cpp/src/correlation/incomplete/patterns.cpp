#include "correlation/incomplete/patterns.hpp"

#include <cmath>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

#include "correlation/pearson/sums.hpp"
#include "linalg/decompositions.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// With more rows than this for each variable, a matrix square root costs less than visiting them.
constexpr Index most_rows_per_variable = 4;

}  // namespace

std::vector<RowGroup> find_groups(const ScaledData& z, const RowKinds& kinds, RowKind least) {
  std::vector<RowGroup> groups;
  std::unordered_map<std::string, std::size_t> known;
  // A bit for each variable.
  std::string key;
  std::vector<Index> gaps(z.n_cols() + 1);
  for (Index k = 0; k < z.n_rows(); ++k) {
    if (k % 1024 == 0) checkpoint();
    const Index row = z.rows->position(k);
    if (kinds.data()[row] < least) continue;
    Index n_gaps = 0;
    for (Index j = 0; j < z.n_cols() && kinds.data()[row] != RowKind::complete; ++j) {
      gaps[n_gaps] = j;
      n_gaps += static_cast<Index>(std::isnan(z.data(row, j)));
    }
    const std::span own(gaps.data(), n_gaps);
    key.assign((z.n_cols() + 7) / 8, 0);
    for (const Index j : own) key[j / 8] = static_cast<char>(key[j / 8] | (1 << (j % 8)));
    const auto [place, is_new] = known.try_emplace(key, groups.size());
    if (is_new) groups.push_back({.gaps = {own.begin(), own.end()}, .rows = {}});
    UsedRows& rows = groups[place->second].rows;
    const double root_weight = z.rows->root_weight(k);
    ++rows.count;
    rows.weight += root_weight * root_weight;
    rows.positions.push_back(row);
    rows.root_weights.push_back(root_weight);
  }
  return groups;
}

Index packed_size(const RowGroup& group, Index n_variables) {
  return group.rows.count > most_rows_per_variable * (n_variables + 1) ? n_variables + 1 : group.rows.count;
}

void pack_group(ScaledData& z, const RowGroup& group, Out out) {
  const Index p = z.n_cols();
  z.rows = &group.rows;
  if (out.cols() < z.n_rows()) {
    out = symmetric_power(bordered_gram(z).topRows(p + 1), 0.5);
    for (const Index j : group.gaps) out.row(j).setZero();
    return;
  }
  z.pack_transposed({.first = 0, .size = z.n_rows()}, {.first = 0, .size = p}, out);
  out.row(p) = map(z.rows->root_weights);
}

std::vector<Pattern> group_by_pattern(const ScaledData& z, const RowKinds& kinds) {
  std::vector<RowGroup> groups = find_groups(z, kinds, RowKind::incomplete);
  const Index p = z.n_cols();
  double n_values = 0;
  for (const RowGroup& group : groups) n_values += static_cast<double>(packed_size(group, p) * (p + 1));
  require_memory(n_values, "the incomplete rows");
  std::vector<Pattern> patterns;
  patterns.reserve(groups.size());
  ScaledData part = z;
  for (RowGroup& group : groups) {
    checkpoint();
    MatrixXd rows(p + 1, packed_size(group, p));
    pack_group(part, group, rows);
    patterns.push_back({.gaps = std::move(group.gaps), .weight = group.rows.weight, .rows = std::move(rows)});
  }
  return patterns;
}

}  // namespace efakit
