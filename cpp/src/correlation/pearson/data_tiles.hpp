// Scaled data Z, cut into tiles of doubles for a product to read.
#pragma once

#include "data/blocks.hpp"
#include "data/segments.hpp"
#include "kernels/streamed.hpp"

namespace efakit {

/// The tiles of a matrix T for which Z = (T - 1 centre') diag(scale).
///
/// Where it loses nothing, T is the caller's data, read in place. Otherwise T is Z itself, packed a tile
/// at a time, with centres of 0 and scales of 1. Users need to know neither which, nor the data's layout.
class DataTiles {
 public:
  explicit DataTiles(ScaledData z);

  [[nodiscard]] Index n_rows() const { return z_.n_rows(); }
  [[nodiscard]] Index n_cols() const { return z_.n_cols(); }
  [[nodiscard]] const VectorXd& centre() const { return centre_; }
  [[nodiscard]] const VectorXd& scale() const { return scale_; }
  /// The most rows in a tile.
  [[nodiscard]] Index tile_rows() const { return by_rows_ ? tile_lines : tile_length; }

  /// Calls use(tile, row, col) for the tiles of T(rows, cols), in the order of memory. Each starts at that
  /// row and column of the block, and lasts for one call. `buffer` is scratch space, which may be empty.
  template <class Use>
  void for_each(Span rows, Span cols, MatrixXd& buffer, const Use& use) const {
    const Span along = by_rows_ ? cols : rows;
    for_each_piece(by_rows_ ? rows : cols, tile_lines, [&](Span lines) {
      checkpoint();
      for_each_piece(along, tile_length, [&](Span part) {
        const StridedBlock tile =
            in_place_ != nullptr ? viewed(lines, part, along) : packed(lines, part, buffer);
        if (by_rows_) {
          use(tile.transposed(), lines.first - rows.first, part.first - cols.first);
        } else {
          use(tile, part.first - rows.first, lines.first - cols.first);
        }
      });
    });
  }

 private:
  // A line is a row or a column of the data, whichever lies together in memory, and a tile is the same
  // part of several lines. Its 40 kB are about a first-level cache; 104 doubles are an odd number of
  // cache lines.
  static constexpr Index tile_lines = 48;
  static constexpr Index tile_length = 104;

  /// Both give a column for each line. `along` is what all the parts of a line cover.
  [[nodiscard]] StridedBlock viewed(Span lines, Span part, Span along) const;
  [[nodiscard]] StridedBlock packed(Span lines, Span part, MatrixXd& buffer) const;

  ScaledData z_;
  bool by_rows_;
  /// The data, if they are read in place.
  const double* in_place_;
  VectorXd centre_;
  VectorXd scale_;
};

}  // namespace efakit
