#include "correlation/subset.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "correlation/state.hpp"
#include "data/segments.hpp"
#include "efakit/errors.hpp"
#include "efakit/memory.hpp"
#include "linalg/dense.hpp"

namespace efakit {
namespace {

/// For each variable, how often it is listed.
std::vector<int> mentions(const std::vector<Index>& variables, Index n_variables) {
  std::vector<int> counts(n_variables);
  for (const Index variable : variables) {
    if (variable < 0 || variable >= n_variables) {
      throw InputError(Kind::option, "There is no variable at position " + std::to_string(variable) +
                                         ": the positions run from 0 to " + std::to_string(n_variables - 1) +
                                         ".");
    }
    ++counts[variable];
  }
  return counts;
}

/// Of a list that has an element for each variable, or none at all.
template <class List>
void keep_only(List& list, const std::vector<Index>& variables) {
  if (list.empty()) return;
  List kept;
  kept.reserve(variables.size());
  for (const Index variable : variables) kept.push_back(list[variable]);
  list = std::move(kept);
}

Sample submatrix_sample(const Sample& sample, const std::vector<Index>& variables) {
  SampleSummary summary = sample.summary();
  keep_only(summary.mean, variables);
  keep_only(summary.std_dev, variables);
  keep_only(summary.categories, variables);
  keep_only(summary.ranks, variables);
  return Sample::from_summary(std::move(summary), to_matrix(map(sample.corr())(variables, variables)));
}

Matrix columns_of(DataView data, const std::vector<Index>& variables) {
  const double size = static_cast<double>(data.rows()) * static_cast<double>(variables.size());
  require_memory(size, "the selected variables");
  Matrix columns(data.rows(), std::ssize(variables));
  for_each_segment(data.rows(), size * flops_per_read, [&](Span segment) {
    // A few rows at a time stay in the cache, whichever way the data are laid out.
    for_each_piece(segment, 256, [&](Span rows) {
      for (Index j = 0; j < columns.cols(); ++j) {
        for (Index i = rows.first; i < rows.first + rows.size; ++i) columns(i, j) = data(i, variables[j]);
      }
    });
  });
  return columns;
}

}  // namespace

std::vector<Index> all_but(const std::vector<Index>& variables, Index n_variables) {
  std::vector<Index> others;
  for (Index variable = 0; const int count : mentions(variables, n_variables)) {
    if (count == 0) others.push_back(variable);
    ++variable;
  }
  return others;
}

Sample select(const Sample& sample, const std::vector<Index>& variables, bool keeps_rows) {
  if (variables.empty()) throw InputError(Kind::too_few_variables, "That would leave no variables.");
  const std::vector<int> counts = mentions(variables, sample.n_variables());
  if (const auto most = std::ranges::max_element(counts); *most > 1)
    throw InputError(Kind::option, "The selection has {columns} more than once.", {most - counts.begin()});
  const std::optional<DataView> data = sample.data();
  if (!data) return submatrix_sample(sample, variables);

  Matrix columns = columns_of(*data, variables);
  if (keeps_rows && sample.summary().missing == Missing::listwise) {
    for (Index row = 0; const double weight : sample.row_weights()) {
      if (weight == 0) map(columns).row(row).setConstant(not_a_number);
      ++row;
    }
  }
  SampleOptions options = sample.options();
  keep_only(options.labels, variables);
  return Sample::owning(std::move(columns), std::move(options));
}

}  // namespace efakit
