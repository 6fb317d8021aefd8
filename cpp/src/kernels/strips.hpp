// Row-wise formulas over several thin matrices, in one vectorised pass.
#pragma once

#include "kernels/views.hpp"

namespace efakit {

inline constexpr int strip_height = 4;
/// Running sums or maxima, one for each row of a strip.
using StripTotals = Eigen::Array<double, strip_height, 1>;

template <int Height>
struct Strip {
  using Values = Eigen::Array<double, Height, 1>;
  Index first;

  /// These rows of a column.
  EIGEN_ALWAYS_INLINE Eigen::Map<const Values> operator()(const In& matrix, Index col = 0) const {
    return Eigen::Map<const Values>(matrix.data() + first + (col * matrix.outerStride()));
  }
  EIGEN_ALWAYS_INLINE Eigen::Map<Values> operator()(Out& matrix, Index col = 0) const {
    return Eigen::Map<Values>(matrix.data() + first + (col * matrix.outerStride()));
  }
  EIGEN_ALWAYS_INLINE auto of(StripTotals& totals) const { return totals.head<Height>(); }
};

/// Calls body(strip) for strips that cover the rows. Views that are local variables stay in registers.
template <class Body>
EIGEN_ALWAYS_INLINE void for_each_strip(Index rows, const Body& body) {
  Index first = 0;
  for (; first + strip_height <= rows; first += strip_height) body(Strip<strip_height>{first});
  for (; first < rows; ++first) body(Strip<1>{first});
}

/// out = diag(scale) block
inline void scale_rows(const In scale, const In block, Out out) {
  for_each_strip(block.rows(), [&](auto rows) {
    const auto factor = rows(scale).eval();
    for (Index k = 0; k < block.cols(); ++k) rows(out, k) = factor * rows(block, k);
  });
}

}  // namespace efakit
