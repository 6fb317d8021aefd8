#include "correlation/incomplete/patterns.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "correlation/pearson/sums.hpp"
#include "linalg/decompositions.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// With more rows than this for each variable, a matrix square root costs less than visiting them.
constexpr Index most_rows_per_variable = 4;

struct Group {
  std::vector<Index> gaps;
  UsedRows rows;
};

std::vector<Group> find_groups(const ScaledData& z, const RowKinds& kinds) {
  std::vector<Group> groups;
  std::unordered_map<std::vector<bool>, std::size_t> known;
  std::vector<bool> key;
  std::vector<Index> gaps;
  for (Index k = 0; k < z.n_rows(); ++k) {
    if (k % 1024 == 0) checkpoint();
    const Index row = z.rows->position(k);
    if (kinds.data()[row] == RowKind::complete) continue;
    gaps.clear();
    key.assign(static_cast<std::size_t>(z.n_cols()), false);
    for (Index j = 0; j < z.n_cols(); ++j) {
      if (!std::isnan(z.data(row, j))) continue;
      gaps.push_back(j);
      key[static_cast<std::size_t>(j)] = true;
    }
    const auto [place, is_new] = known.try_emplace(key, groups.size());
    if (is_new) groups.push_back({.gaps = gaps, .rows = {}});
    UsedRows& rows = groups[place->second].rows;
    const double root_weight = z.rows->root_weight(k);
    ++rows.count;
    rows.weight += root_weight * root_weight;
    rows.positions.push_back(row);
    rows.root_weights.push_back(root_weight);
  }
  return groups;
}

// `z` reads the group's rows only.
MatrixXd pack_group(const ScaledData& z, const std::vector<Index>& gaps) {
  const Index p = z.n_cols();
  if (z.n_rows() > most_rows_per_variable * (p + 1)) {
    MatrixXd root = symmetric_power(bordered_gram(z).topRows(p + 1), 0.5);
    for (const Index j : gaps) root.row(j).setZero();
    return root;
  }
  MatrixXd rows(p + 1, z.n_rows());
  z.pack_transposed({.first = 0, .size = z.n_rows()}, {.first = 0, .size = p}, rows);
  rows.row(p) = map(z.rows->root_weights);
  return rows;
}

}  // namespace

std::vector<Pattern> group_by_pattern(const ScaledData& z, const RowKinds& kinds) {
  std::vector<Group> groups = find_groups(z, kinds);
  const Index size = z.n_cols() + 1;
  double n_values = 0;
  for (const Group& group : groups) {
    n_values += static_cast<double>(std::min(group.rows.count, most_rows_per_variable * size) * size);
  }
  require_memory(n_values, "the incomplete rows");
  std::vector<Pattern> patterns;
  patterns.reserve(groups.size());
  ScaledData part = z;
  for (Group& group : groups) {
    checkpoint();
    part.rows = &group.rows;
    MatrixXd rows = pack_group(part, group.gaps);
    patterns.push_back({.gaps = std::move(group.gaps), .weight = group.rows.weight, .rows = std::move(rows)});
  }
  return patterns;
}

}  // namespace efakit
