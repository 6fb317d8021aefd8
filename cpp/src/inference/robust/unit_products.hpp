// The one pass over the influences that the robust errors and the robust test share.
#pragma once

#include <functional>
#include <memory>

#include "correlation/design.hpp"

namespace efakit {

/// For a block of units, each with its symmetric influence U: (w o U) B, and the sum of w U^2 over the pairs.
class UnitProducts {
 public:
  /// Views the p x p `weights` w and the p x m `basis` B.
  UnitProducts(const Units& units, const MatrixXd& weights, const MatrixXd& basis);

  void load(Span units);

  /// A row for each unit, with element (j, a) of its product in column j + p a.
  [[nodiscard]] In products() const { return products_.topRows(size_); }
  [[nodiscard]] In squares() const { return squares_.head(size_); }
  /// It holds the same units.
  [[nodiscard]] InfluenceReader& reader() { return *reader_; }

 private:
  void weigh(Index j, Out slab);

  std::unique_ptr<InfluenceReader> reader_;
  const MatrixXd& weights_;
  const MatrixXd& basis_;
  Index size_ = 0;
  MatrixXd panel_;
  MatrixXd products_;
  VectorXd squares_;
};

/// A table with `width` numbers for each unit, made and used a band of rows at a time.
struct UnitTable {
  const MatrixXd& weights;
  const MatrixXd& basis;
  Index width;
  /// Fills the rows of one block. It is called from several threads.
  std::function<void(UnitProducts& block, Out rows)> write;
  /// Takes the bands in order, and may overwrite them.
  std::function<void(Out band, Span units)> use;
  /// Enough for matrix products to reach their speed, and few enough to stay in the cache.
  Index band_height = 256;
};

void tabulate(const Units& units, const UnitTable& table);

/// Multiplies each row by the square root of its unit's multiplier.
void apply_multipliers(const Units& units, Span span, Out rows);

}  // namespace efakit
