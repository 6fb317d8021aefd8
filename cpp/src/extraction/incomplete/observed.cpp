#include "extraction/incomplete/observed.hpp"

#include <algorithm>
#include <cmath>

#include "correlation/incomplete/patterns.hpp"
#include "correlation/pearson/measure.hpp"
#include "correlation/scaled.hpp"
#include "data/refusals.hpp"
#include "kernels/listed.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {

void Subsets::add(std::span<const char> is_member) {
  const bool is_complement = 2 * std::ranges::count(is_member, 1) > n_places_;
  for (Index place = 0; place < n_places_; ++place) {
    if ((is_member[place] != 0) != is_complement) listed_.push_back(static_cast<std::int32_t>(place));
  }
  ones_.resize(n_places_, 1);
  is_complement_.push_back(is_complement ? 1 : 0);
  starts_.push_back(n_listed());
}

Subsets Subsets::transposed() const {
  Subsets result(size());
  std::vector<Index> next = starts_;
  std::vector<char> is_member(size());
  for (Index place = 0; place < n_places_; ++place) {
    if (place % 64 == 0) checkpoint();
    for (Index k = 0; k < size(); ++k) {
      const bool is_listed = next[k] < starts_[k + 1] && listed_[next[k]] == place;
      next[k] += is_listed ? 1 : 0;
      is_member[k] = is_listed != (is_complement_[k] != 0) ? 1 : 0;
    }
    result.add(is_member);
  }
  return result;
}

Index Subsets::n_members(Index subset) const {
  const Index count = starts_[subset + 1] - starts_[subset];
  return is_complement_[subset] != 0 ? n_places_ - count : count;
}

void Subsets::write(Index subset, std::vector<char>& is_member) const {
  is_member.assign(n_places_, is_complement_[subset]);
  for (Index k = starts_[subset]; k < starts_[subset + 1]; ++k)
    is_member[listed_[k]] = is_complement_[subset] != 0 ? 0 : 1;
}

void Subsets::sum(Index subset, const MatrixXd& terms, const VectorXd& total, VectorXd& sum) const {
  const Index first = starts_[subset];
  sum.setZero(terms.rows());
  gather_columns({listed_.data() + first, ones_.data(), starts_[subset + 1] - first}, terms, sum.data());
  if (is_complement_[subset] != 0) sum = total - sum;
}

ObservedValues::ObservedValues(const Sample& sample)
    : n_rows(sample.state().rows.count), variables_of_pattern(sample.n_variables()) {
  const Index p = sample.n_variables();
  ScaledData z = standardized(sample.state());
  // The sample's own means and deviations may be those of an earlier fit.
  const auto columns = measure_columns(z.data, *z.rows);
  if (!columns) refuse_magnitude(z.data);
  z.centre = centre = map(columns->origin) + map(columns->offset);
  spread = map(columns->spread);
  z.scale = spread.cwiseInverse();
  const std::vector<RowGroup> groups = find_groups(z, *sample.state().kinds, RowKind::complete);

  first_rows.push_back(0);
  for (const RowGroup& group : groups) first_rows.push_back(first_rows.back() + packed_size(group, p));
  require_memory(static_cast<double>(first_rows.back()) * static_cast<double>(p + 1), "the incomplete rows");
  rows.resize(p + 1, first_rows.back());
  pattern_weights.resize(std::ssize(groups));
  const Vector& frequencies = sample.options().frequencies;
  // For each variable: its weight, its observations, and the sum of their squared weights.
  MatrixXd sums = MatrixXd::Zero(p, 3);
  std::vector<char> is_present;
  VectorXd presence(p);
  for (Index g = 0; const RowGroup& group : groups) {
    if (g % 64 == 0) checkpoint();
    pack_group(z, group, rows.middleCols(first_rows[g], packed_size(group, p)));
    pattern_weights[g++] = group.rows.weight / columns->weight;
    is_present.assign(p, 1);
    presence.setOnes();
    for (const Index j : group.gaps) presence[j] = is_present[j] = 0;
    variables_of_pattern.add(is_present);
    double count = 0;
    double squares = 0;
    for (Index k = 0; k < group.rows.count; ++k) {
      const double frequency = frequencies.empty() ? 1 : frequencies[group.rows.position(k)];
      count += frequency;
      squares += std::pow(group.rows.root_weight(k), 4) / frequency;
    }
    sums.col(0) += group.rows.weight * presence;
    sums.col(1) += count * presence;
    sums.col(2) += squares * presence;
  }
  rows *= 1 / std::sqrt(columns->weight);
  shares = sums.col(0) / columns->weight;
  counts = sums.col(1);
  effective_counts = sums.col(0).cwiseAbs2().cwiseQuotient(sums.col(2));
  patterns_of_variable = variables_of_pattern.transposed();
}

}  // namespace efakit
