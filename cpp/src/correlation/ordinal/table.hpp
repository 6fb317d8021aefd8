// Contingency tables of two coded columns.
#pragma once

#include <cstdint>
#include <vector>

#include "correlation/ordinal/coding.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// For each level, one bit for each row that has it, so that a cell is counted 64 rows at a time.
class BitPlanes {
 public:
  /// Beyond this, counting row by row is faster.
  static constexpr Index max_levels = 12;

  void assign(const Coding& coding);
  [[nodiscard]] bool empty() const { return words_.empty(); }
  /// The number of rows at `level` here and at `other_level` in `other`.
  [[nodiscard]] double count_both(Index level, const BitPlanes& other, Index other_level) const;

 private:
  Index n_words_ = 0;
  std::vector<std::uint64_t> words_;
};

/// The weight of the rows at each pair of levels, for columns of at most max_categories levels.
class Table {
 public:
  /// Each column is followed by zeros up to a multiple of this many rows, for vector loads.
  static constexpr Index padding = 8;

  void count(const Coding& x, const Coding& y, const Vector& weights);
  void count(const Coding& x, const BitPlanes& x_planes, const Coding& y, const BitPlanes& y_planes);
  [[nodiscard]] In counts() const { return {cells_.data(), rows_, cols_, stride_}; }
  [[nodiscard]] Out cells() { return {cells_.data(), rows_, cols_, stride_}; }

 private:
  Out clear(Index rows, Index cols);

  Vector cells_;
  Index rows_ = 0;
  Index cols_ = 0;
  Index stride_ = 0;
};

/// So many cells of a table's column.
using Cells = Eigen::Array<double, Table::padding, 1>;

}  // namespace efakit
