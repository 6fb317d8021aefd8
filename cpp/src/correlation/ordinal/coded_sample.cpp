#include "correlation/ordinal/coded_sample.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "efakit/errors.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

/// Under Correlation::mixed, the longest scale that counts as ordinal: 0 to 10.
constexpr Index max_mixed_categories = 11;
constexpr double flops_per_value = 150;

/// The largest of a column's correlations with the others, in size.
double reach_of(const Matrix* known, Index column) {
  if (known == nullptr) return 1;
  double reach = 0;
  for (Index i = 0; i < known->rows(); ++i)
    reach = std::max(reach, i == column ? 0 : std::abs((*known)(i, column)));
  return reach;
}

/// Empty if the column has to be ordinal and is not.
std::optional<CodedColumn> code_column(DataView data, Index index, const RowSelection& selection,
                                       Correlation method, Scoring scoring, const Matrix* known) {
  std::optional<Coding> categories = code_categories(data, index, selection);
  const bool ordinal = categories && is_ordinal(*categories, method);
  if (method == Correlation::polychoric && !ordinal) return {};
  CodedColumn column;
  column.coding = categories ? std::move(*categories) : code_by_sorting(data, index, selection);
  const Coding& coding = column.coding;
  if (coding.n_levels() < 2) return column;
  if (selection.weights.empty() && coding.n_levels() <= BitPlanes::max_levels) column.planes.assign(coding);
  if (ordinal) {
    column.latent.emplace(coding.counts, reach_of(known, index));
  } else {
    column.scores = standard_scores(coding.levels, coding.counts, scoring);
  }
  return column;
}

}  // namespace

bool is_ordinal(const Coding& coding, Correlation method) {
  if (method != Correlation::polychoric && method != Correlation::mixed) return false;
  if (coding.n_levels() > (method == Correlation::mixed ? max_mixed_categories : max_categories))
    return false;
  return coding.total >= 2 * static_cast<double>(coding.n_levels()) ||
         std::ranges::all_of(coding.levels, [](double level) { return level == std::floor(level); });
}

void count_table(const CodedColumn& x, const CodedColumn& y, const Vector& weights, Table& table) {
  if (x.planes.empty() || y.planes.empty()) {
    table.count(x.coding, y.coding, weights);
  } else {
    table.count(x.coding, x.planes, y.coding, y.planes);
  }
}

CodedSample code_sample(DataView data, const RowSelection& selection, Correlation method,
                        const Matrix* known) {
  const Index p = data.cols();
  if (selection.rows.size() >= std::numeric_limits<Code>::max()) {
    throw InputError(Kind::memory,
                     "Rank and ordinal correlations take fewer than 2^32 rows. Use frequency weights.");
  }
  const double n_values = static_cast<double>(selection.rows.size()) * static_cast<double>(p);
  require_memory(n_values * (method == Correlation::polychoric ? 0.7 : 3.5), "ranking the data");
  CodedSample sample{.columns = std::vector<CodedColumn>(p),
                     .weights = selection.weights,
                     .scoring = method == Correlation::spearman ? Scoring::midranks : Scoring::values};
  std::vector<Index> refused(p, -1);
  // Neighbours share cache lines in row-major data, so they go to the same worker.
  constexpr Index group = 8;
  const Index width = p >= 4 * group ? group : 1;
  const Index n_groups = (p + width - 1) / width;
  // The pairs that follow keep these threads, and help to repay their start.
  const double flops = (n_values * flops_per_value) + (flops_per_pair * static_cast<double>(p * p) / 2);
  parallel_for(n_groups, worker_count(n_groups, flops), [&](Index item, int /*worker*/) {
    for (Index j = item * width; j < std::min((item + 1) * width, p); ++j) {
      checkpoint();
      if (auto column = code_column(data, j, selection, method, sample.scoring, known)) {
        sample.columns[j] = std::move(*column);
      } else {
        refused[j] = j;
      }
    }
  });
  std::erase(refused, -1);
  if (!refused.empty()) {
    throw InputError(Kind::option,
                     "Polychoric correlations need ordinal items, with at most " + text(max_categories) +
                         " categories, but the values in {columns} look continuous. Use method=\"mixed\" for "
                         "ordinal and continuous columns together.",
                     refused);
  }
  return sample;
}

}  // namespace efakit
