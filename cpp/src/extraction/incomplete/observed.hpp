// The values that a sample has, arranged for the likelihood of a factor model.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "efakit/sample.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// For each of some things, a subset of `n_places` others. Each is kept as its members or as those that it
/// lacks, whichever are fewer, so that a sum over it is short.
class Subsets {
 public:
  explicit Subsets(Index n_places = 0) : n_places_(n_places) {}

  void add(std::span<const char> is_member);
  /// For each place, the subsets that have it.
  [[nodiscard]] Subsets transposed() const;

  [[nodiscard]] Index size() const { return std::ssize(is_complement_); }
  [[nodiscard]] Index n_listed() const { return std::ssize(listed_); }
  [[nodiscard]] Index n_members(Index subset) const;
  /// Sets a flag for each place.
  void write(Index subset, std::vector<char>& is_member) const;
  /// sum = the sum of the members' columns of `terms`, all of which sum to `total`. They are whole packets.
  void sum(Index subset, const MatrixXd& terms, const VectorXd& total, VectorXd& sum) const;

 private:
  Index n_places_;
  std::vector<Index> starts_{0};
  std::vector<std::int32_t> listed_;
  std::vector<char> is_complement_;
  Vector ones_;
};

/// Each variable is standardised over the values that it has, with the divisor n. Rows are grouped by the
/// pattern of their gaps, and their weights sum to 1.
struct ObservedValues {
  /// The sample has rows. Reads them once.
  explicit ObservedValues(const Sample& sample);

  [[nodiscard]] Index n_variables() const { return centre.size(); }
  [[nodiscard]] Index n_patterns() const { return pattern_weights.size(); }
  [[nodiscard]] In values() const { return rows.topRows(n_variables()); }

  VectorXd centre;
  VectorXd spread;
  /// The weight of the rows that have each variable, which is also its sum of squares.
  VectorXd shares;
  /// How many observations have each variable, and how many unweighted ones would be as precise (Kish 1965).
  VectorXd counts;
  VectorXd effective_counts;

  /// A column u [z; 1] for each row, with u the root of its weight and 0 in the gaps. Many rows of one
  /// pattern are replaced with p + 1 that have the same cross-products.
  MatrixXd rows;
  /// How many rows the sample uses.
  Index n_rows;
  /// Pattern g has the columns from first_rows[g] up to first_rows[g + 1].
  std::vector<Index> first_rows;
  VectorXd pattern_weights;
  Subsets variables_of_pattern;
  Subsets patterns_of_variable;
};

}  // namespace efakit
