#include "correlation/pearson/data_tiles.hpp"

#include <cmath>
#include <type_traits>
#include <utility>

namespace efakit {
namespace {

// In standard deviations. Centring after a product multiplies its rounding error by about this, which
// leaves 1e-13: well below the eigensolver's tolerance of 1e-10.
constexpr double farthest_centre = 500;
// A scale multiplies the thin side of a product, and then its sums. With scales between this and its
// reciprocal, even their squares are far from overflow and underflow.
constexpr double largest_scale = 1e100;
// In doubles. Lines that are a multiple of 2 kB apart compete for a few cache sets.
constexpr Index conflicting_stride = 256;

/// Null unless the data are doubles, complete and unweighted, and lose neither digits nor speed in place.
const double* readable_in_place(const ScaledData& z) {
  if (z.fill_gaps || !z.rows->positions.empty() || !z.rows->root_weights.empty()) return nullptr;
  const Index line_stride = is_row_major(z.data) ? z.data.row_stride() : z.data.col_stride();
  if (line_stride % conflicting_stride == 0) return nullptr;
  const double farthest = z.centre.cwiseProduct(z.scale).cwiseAbs().maxCoeff() * std::sqrt(z.rows->weight);
  if (farthest > farthest_centre) return nullptr;
  if (z.scale.maxCoeff() > largest_scale || z.scale.minCoeff() < 1 / largest_scale) return nullptr;
  return z.data.visit([](const auto* values) -> const double* {
    if constexpr (std::is_same_v<decltype(values), const double*>) return values;
    return nullptr;
  });
}

}  // namespace

DataTiles::DataTiles(ScaledData z)
    : z_(std::move(z)), by_rows_(is_row_major(z_.data)), in_place_(readable_in_place(z_)) {
  if (in_place_ != nullptr) {
    // Nothing will be packed, so z_ needs them no more.
    centre_.swap(z_.centre);
    scale_.swap(z_.scale);
  } else {
    centre_.setZero(n_cols());
    scale_.setOnes(n_cols());
  }
}

StridedBlock DataTiles::viewed(Span lines, Span part, Span along) const {
  const Index step = by_rows_ ? z_.data.col_stride() : z_.data.row_stride();
  const Index line_stride = by_rows_ ? z_.data.row_stride() : z_.data.col_stride();
  // The next tile is the next part of these lines, or else the first part of the next lines.
  const bool is_last = following(part).first == following(along).first;
  const Index to_next_lines = (lines.size * line_stride) + ((along.first - part.first) * step);
  return {.values = in_place_ + (part.first * step) + (lines.first * line_stride),
          .rows = part.size,
          .cols = lines.size,
          .row_stride = step,
          .col_stride = line_stride,
          .ahead = is_last ? to_next_lines : part.size * step};
}

StridedBlock DataTiles::packed(Span lines, Span part, MatrixXd& buffer) const {
  buffer.resize(padded_length(tile_length), tile_lines);
  if (by_rows_) {
    z_.pack_transposed(lines, part, buffer);
  } else {
    z_.pack(part, lines, buffer);
  }
  return {.values = buffer.data(),
          .rows = part.size,
          .cols = lines.size,
          .row_stride = 1,
          .col_stride = buffer.rows()};
}

}  // namespace efakit
