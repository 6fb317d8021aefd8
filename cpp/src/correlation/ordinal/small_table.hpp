// The sums behind a polychoric correlation's influences (polychoric_influence.cpp), a column of cells at a
// time. It serves the usual table: of few categories, with no cell that the Hermite series cannot resolve.
#pragma once

#include <array>

#include "correlation/influence.hpp"
#include "correlation/ordinal/latent.hpp"
#include "correlation/ordinal/table.hpp"

namespace efakit {

struct SmallTable {
  /// Writes each occupied cell's score to `scores`. False, with nothing written, if the table is not such.
  [[nodiscard]] bool measure(const In& counts, const LatentScale& x, const LatentScale& y, double rho,
                             InfluenceForm form, Out scores);

  /// a, and each item's b_t.
  double by_rho = 0;
  std::array<Cells, 2> by_threshold;
};

}  // namespace efakit
