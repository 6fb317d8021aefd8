// Rare values that fall in one row by chance correlate far more than normal variables would, so sparse data
// are always shuffled.
#include "retention/sparse_null.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "correlation/sparse/rows.hpp"
#include "correlation/state.hpp"
#include "efakit/description.hpp"
#include "retention/design_effect.hpp"
#include "runtime/checks.hpp"
#include "runtime/random.hpp"

namespace efakit {
namespace {

/// Each column's values, as `n_rows` unweighted rows would hold them.
struct ColumnValues {
  ColumnValues(const SparseRows& rows, Index count) : n_rows(count) {
    const SparseMatrix columns = rows.data().compressed(Compressed::columns);
    const VectorXd repeats =
        rows.root_weights().cwiseAbs2() * (static_cast<double>(count) / rows.root_weights().squaredNorm());
    require_memory(3 * static_cast<double>(columns.n_entries()) * std::max(repeats.mean(), 1.0),
                   "parallel analysis");
    columns.for_each_line(columns.all_lines(), [&](Index /*column*/, Entries entries) {
      // Rounding the running total keeps each column's share of the rows.
      double total = 0.5;
      for (Index e = 0; e < entries.count; ++e) {
        total += repeats[entries.places[e]];
        values.resize(starts.back() + std::min(static_cast<Index>(total), count), entries.values[e]);
      }
      // A column that rounding has left constant gets one value, or one 0.
      const std::span<const double> own(values.begin() + starts.back(), values.end());
      if (std::ranges::all_of(own, [](double value) { return value == 0; })) {
        values.resize(starts.back());
        values.push_back(1);
      } else if (std::ranges::count(own, own[0]) == count) {
        values.pop_back();
      }
      starts.push_back(std::ssize(values));
    });
  }

  /// For each entry, a row that no other entry of its column has.
  [[nodiscard]] std::vector<std::int32_t> draw_rows(Random& random) const {
    std::vector<std::int32_t> urn(n_rows);
    std::iota(urn.begin(), urn.end(), 0);
    std::vector<std::int32_t> drawn(values.size());
    for (std::size_t j = 0; j + 1 < starts.size(); ++j) {
      checkpoint();
      for (Index k = 0; k < starts[j + 1] - starts[j]; ++k) {
        std::swap(urn[k], urn[k + static_cast<Index>(random.uniform() * static_cast<double>(n_rows - k))]);
        drawn[starts[j] + k] = urn[k];
      }
    }
    return drawn;
  }

  Index n_rows;
  std::vector<std::int64_t> starts{0};
  std::vector<double> values;
};

}  // namespace

MatrixXd sparse_null_eigenvalues(const Sample& sample, Index count, const ParallelOptions& options,
                                 const std::function<Vector(const Sample&)>& eigenvalues_of) {
  check_rows(sample.state());
  // As for dense rows, large frequencies are written out only so far, and chance is scaled down from there.
  const double independent = independent_rows(sample).value_or(3);
  const double n =
      std::round(std::clamp(independent, 3.0, std::max(4 * static_cast<double>(sample.n_data_rows()), 2e4)));
  const auto p = static_cast<double>(sample.n_variables());
  const double shrinkage = (noise_edge(p, independent) - 1) / (noise_edge(p, n) - 1);
  const ColumnValues columns(*sample.state().sparse, static_cast<Index>(n));

  require_memory(static_cast<double>(options.n_replications) * static_cast<double>(count),
                 "parallel analysis");
  MatrixXd values(options.n_replications, count);
  const auto replicate = [&](Index item, int /*worker*/) {
    Random random(options.seed, item);
    const std::vector<std::int32_t> rows = columns.draw_rows(random);
    const SparseView view{.layout = Compressed::columns,
                          .rows = columns.n_rows,
                          .cols = sample.n_variables(),
                          .starts = std::span(columns.starts),
                          .indices = std::span(rows),
                          .values = std::span(columns.values)};
    const Sample drawn(view);
    const RowsInUse in_use(drawn, true);
    const Vector found = eigenvalues_of(drawn);
    const double mean = options.kind == ParallelKind::components ? 1 : 0;
    for (Index k = 0; k < count; ++k)
      values(item, k) = std::lerp(mean, found[std::min(k, std::ssize(found) - 1)], shrinkage);
  };
  const double flops = static_cast<double>(options.n_replications) * cost_of_sparse_replication(sample);
  parallel_for(options.n_replications, worker_count(options.n_replications, flops), replicate,
               Progress::counted);
  return values;
}

// An entry is drawn, checked, measured and transposed. Then it meets the others of its line, or some dozens
// of blocks of an iteration.
double cost_of_sparse_replication(const Sample& sample) {
  if (!sample.state().sparse) return 0;
  const auto n_entries = static_cast<double>(sample.state().sparse->data().n_entries());
  const auto longer = static_cast<double>(std::max(sample.n_data_rows(), sample.n_variables()));
  return n_entries * (200 + (has_spectrum(sample) ? 4 * n_entries / longer : 1000));
}

}  // namespace efakit
