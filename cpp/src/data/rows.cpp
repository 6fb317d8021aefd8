#include "data/rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/blocks.hpp"
#include "linalg/dense.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Index block_rows = 1024;

struct Tally {
  int missing = 0;
  int infinite = 0;
};

template <class T>
void classify_by_rows(const T* values, DataView data, RowKind* kinds, const auto& kind_of) {
  for (Index i = 0; i < data.rows(); ++i) {
    const T* row = values + (i * data.row_stride());
    Tally tally;
    for (Index j = 0; j < data.cols(); ++j) {
      const auto value = static_cast<float>(row[j * data.col_stride()] * T{0});
      tally.missing += static_cast<int>(value != value);
    }
    if (tally.missing > 0) {
      for (Index j = 0; j < data.cols(); ++j) {
        tally.infinite += static_cast<int>(std::abs(row[j * data.col_stride()]) == infinity);
      }
    }
    kinds[i] = kind_of(tally.missing, tally.infinite);
  }
}

template <class T>
void classify_by_columns(const T* values, DataView data, RowKind* kinds, const auto& kind_of) {
  // An infinity adds more than a row's worth of gaps.
  const auto many = static_cast<double>(data.cols() + 1);
  std::array<double, block_rows> gaps{};
  for (Index j = 0; j < data.cols(); ++j) {
    const T* column = values + (j * data.col_stride());
    for (Index i = 0; i < data.rows(); ++i) {
      const double value = column[i * data.row_stride()];
      gaps.data()[i] += (value != value ? 1.0 : 0.0) + (std::abs(value) == infinity ? many : 0.0);
    }
  }
  for (Index i = 0; i < data.rows(); ++i) kinds[i] = kind_of(gaps.data()[i], gaps.data()[i] >= many);
}

}  // namespace

RowKinds classify_rows(DataView data) {
  RowKinds kinds(static_cast<std::size_t>(data.rows()));
  const auto kind_of = [&](auto n_missing, bool infinite) {
    if (infinite) return RowKind::infinite;
    if (n_missing == 0) return RowKind::complete;
    return static_cast<Index>(n_missing) == data.cols() ? RowKind::empty : RowKind::incomplete;
  };
  const Index n_blocks = (data.rows() + block_rows - 1) / block_rows;
  const double cost = 8.0 * static_cast<double>(data.rows()) * static_cast<double>(data.cols());
  parallel_for(n_blocks, worker_count(n_blocks, cost), [&](Index item, int /*worker*/) {
    const Index first = item * block_rows;
    const DataView block = data.block(first, 0, std::min(block_rows, data.rows() - first), data.cols());
    block.visit([&](const auto* values) {
      if (is_row_major(data)) {
        classify_by_rows(values, block, kinds.data() + first, kind_of);
      } else {
        classify_by_columns(values, block, kinds.data() + first, kind_of);
      }
    });
  });
  return kinds;
}

UsedRows select_rows(Index n_rows, const Vector& weights, const RowKinds& kinds, RowKind worst) {
  UsedRows rows{.count = n_rows,
                .weight = static_cast<double>(n_rows),
                .weights = {},
                .positions = {},
                .root_weights = {}};
  if (weights.empty() && kinds.empty()) return rows;
  require_memory(2.0 * static_cast<double>(n_rows), "the list of rows");
  rows.positions.resize(static_cast<std::size_t>(n_rows));
  // No branches: a bootstrap's zero weights fall at random.
  Index count = 0;
  Index* const positions = rows.positions.data();
  const double* const weight = weights.empty() ? nullptr : weights.data();
  const RowKind* const kind = kinds.empty() ? nullptr : kinds.data();
  for (Index i = 0; i < n_rows; ++i) {
    positions[count] = i;
    count += static_cast<Index>(weight == nullptr || weight[i] > 0) &
             static_cast<Index>(kind == nullptr || kind[i] <= worst);
  }
  rows.count = count;
  rows.weight = static_cast<double>(count);
  if (weight != nullptr) {
    rows.root_weights.resize(static_cast<std::size_t>(count));
    auto roots = map(rows.root_weights);
    for (Index k = 0; k < count; ++k) roots[k] = weight[positions[k]];
    rows.weight = roots.sum();

    roots = roots.cwiseSqrt();
  }
  rows.positions.resize(static_cast<std::size_t>(count == n_rows ? 0 : count));
  return rows;
}

}  // namespace efakit
