#pragma once

#include "efakit/matrix.hpp"
#include "linalg/dense.hpp"

namespace efakit {

struct Extremes {
  ArrayXd lowest;
  ArrayXd highest;
};

/// Of each column, without its gaps. Those of an empty column are infinite, and the wrong way round.
[[nodiscard]] Extremes extremes_of(DataView data);

}  // namespace efakit
