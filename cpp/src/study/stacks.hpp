// How one item of a batch goes into the stacks of Fits, and comes out again.
#pragma once

#include <algorithm>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "efakit/batch.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// Where an item's variables or factors stand among the batch's.
struct Positions {
  /// Ascending. Empty stands for 0, 1, 2, ...
  std::vector<Index> list;

  Index operator[](Index own) const { return list.empty() ? own : list[static_cast<std::size_t>(own)]; }
  /// The inverse of that.
  [[nodiscard]] Index find(Index position) const {
    return list.empty() ? position : std::ranges::lower_bound(list, position) - list.begin();
  }
};

/// The numbers of one fit, without its sample.
struct StackedItem {
  Extraction extraction;
  Rotated rotated;
  /// Its status, and what it says of the rotation, are set when it is stored.
  Outcome outcome;
  Positions variables;
  Positions places;
  /// 1 x m, or empty: see Fits::target_columns.
  Matrix target_columns;
};

/// Every item is invalid until it is stored.
[[nodiscard]] Fits allocate(Index count, Index p, Index m, const FitOptions& options);
/// With all that `fits` has beside its stacks, and room for `width` factors.
[[nodiscard]] Fits emptied(const Fits& fits, Index width);
/// The same with `items` in it, and as wide as they need.
[[nodiscard]] Fits widened(const Fits& narrow, const std::vector<std::optional<StackedItem>>& items);

/// For a loop whose items each cost about a fit's arithmetic, and `least_flops` besides.
[[nodiscard]] int workers_for(const Fits& fits, double least_flops);

/// `given` is the sample that was fitted.
[[nodiscard]] StackedItem item_of(Fit fit, const Sample& given);
/// Different items may be stored at once.
void store(Fits& fits, Index item, const StackedItem& stacked);
/// The findings and moments, which few items have.
void store_extras(Fits& fits, Index item, const Fit& fit, std::mutex& mutex, const Positions& variables = {});

/// Of a valid item.
[[nodiscard]] StackedItem take(const Fits& fits, Index item);
/// Throws InputError unless the item's sample is the one that was fitted.
[[nodiscard]] Fit fit_of(const Fits& fits, Index item, StackedItem stacked, const Samples& samples);

/// Into one item of a stack of matrices that have `width` columns.
void put(Matrix& stack, Index item, Index width, const Matrix& matrix, const Positions& rows,
         const Positions& columns);
void put(Matrix& stack, Index item, const Vector& vector, const Positions& rows);

[[nodiscard]] Matrix rows_of(const Matrix& matrix, const Positions& rows);
/// With the target and the start of these variables alone.
[[nodiscard]] FitOptions options_for(FitOptions options, const Positions& variables);
[[nodiscard]] Finding in_batch(Finding finding, const Positions& variables);

void check_items(std::span<const Index> items, Index count);

}  // namespace efakit
