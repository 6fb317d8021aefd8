#include "extraction/large/root.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#include "correlation/dimensions.hpp"
#include "correlation/inverse.hpp"
#include "correlation/scaled.hpp"
#include "data/segments.hpp"
#include "kernels/lanes.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/low_rank.hpp"
#include "runtime/checks.hpp"

namespace efakit::large {
namespace {

// A panel of a few hundred rows is then about a first-level cache.
constexpr Index panel_width = 48;
// Sums in single precision are moved to double after this many panels, so that their error does not grow
// with the variables.
constexpr Index panels_per_sum = 32;
// Wide data are copied if that takes under 64 MB, or no more than the Minimizer's buffers would. Otherwise
// each pass rounds them anew, to the same numbers.
constexpr Index small_copy = Index{1} << 24;
constexpr Index copied_rows_per_factor = 24;

/// Whether two variables share so much that a factor of theirs would take their bounds, a twentieth of what
/// they do not share, under what single precision can follow. `lower` is the Cholesky factor.
bool has_close_twins(const In& corr, const In& lower) {
  constexpr double least_unshared = 20 * least_floor;
  for (Index j = 1; j < corr.cols(); ++j) {
    // The pivot is what all the variables before it leave.
    if (lower(j, j) * lower(j, j) < least_unshared &&
        1 - corr.col(j).head(j).cwiseAbs2().maxCoeff() < least_unshared)
      return true;
  }
  return false;
}

/// Whether so many columns of X leave a quarter of their vectors empty. The product that can have its vectors
/// along Z instead then gives the same sums sooner.
bool wastes_lanes(Index count) { return 4 * count <= 3 * Root::padded(count); }

/// X', with rows of zeros below.
template <class T>
Eigen::MatrixX<T> thin_of(const In& block) {
  Eigen::MatrixX<T> thin = Eigen::MatrixX<T>::Zero(Root::padded(block.cols()), block.rows());
  for_each_piece({.first = 0, .size = block.rows()}, 32, [&](Span rows) {
    for (Index k = 0; k < block.cols(); ++k) {
      for (Index i = rows.first; i < rows.first + rows.size; ++i) thin(k, i) = static_cast<T>(block(i, k));
    }
  });
  return thin;
}

}  // namespace

Root::Root(ScaledData rows, Index n_factors) : rows_(std::move(rows)), by_rows_(is_row_major(rows_->data)) {
  if (n_rows() * n_variables() <= small_copy || n_rows() <= copied_rows_per_factor * (n_factors + 1))
    keep_copy();
}

Root::Root(MatrixXd factor) : factor_(std::move(factor)) { keep_copy(); }

std::optional<Root> Root::of(const Correlations& correlations, Index n_factors) {
  const Sample& sample = correlations.sample();
  const Matrix* const corr = correlations.dense();
  if (corr == nullptr) {
    if (!sample.has_rows()) return {};
    return Root(standardized(sample.state()), n_factors);
  }
  std::optional<MatrixXd> factor = sound_factor(sample);
  if (factor && has_close_twins(*corr, *factor)) return {};
  // Pivoting reads r^2 p / 2 numbers for the rank r. Beyond this, that takes far longer than a fit from R.
  const auto most_rank = static_cast<Index>(8 * std::sqrt(static_cast<double>(corr->rows() * n_factors)));
  if (const Index rank = max_components(sample); sample.is_wide() && rank <= most_rank)
    factor = low_rank_factor(*corr, std::min(rank + 1, corr->rows() - 1));
  if (!factor) return {};
  return Root(std::move(*factor));
}

std::optional<double> Root::log_determinant() const {
  if (!is_triangular()) return {};
  return log_determinant_of_factor(factor_);
}

Index Root::padded(Index count) {
  constexpr Index width = Lanes<float>::width;
  return (count + width - 1) / width * width;
}

Index Root::n_panels() const { return (n_variables() + panel_width - 1) / panel_width; }

Span Root::variables_of(Index panel) const {
  return {.first = panel * panel_width, .size = std::min(panel_width, n_variables() - (panel * panel_width))};
}

Index Root::offset_of(Index panel) const {
  return panel_width * (is_triangular() ? panel_width * panel * (panel + 1) / 2 : panel * padded(n_rows()));
}

Index Root::height_of(Index panel) const {
  return is_triangular() ? following(variables_of(panel)).first : n_rows();
}

VectorXd Root::column(Index variable) const {
  if (!rows_) return factor_.row(variable).transpose();
  VectorXd values(n_rows());
  rows_->pack({.first = 0, .size = n_rows()}, {.first = variable, .size = 1}, values);
  return values;
}

Strided<double> Root::exact(Index panel, Buffers& buffers) const {
  const Span variables = variables_of(panel);
  if (!rows_) return {&factor_(variables.first, 0), height_of(panel), variables.size, factor_.rows(), 1};
  const Span all{.first = 0, .size = n_rows()};
  if (by_rows_) {
    buffers.doubles.resize(panel_width, n_rows());
    rows_->pack_transposed(all, variables, buffers.doubles);
    return {buffers.doubles.data(), n_rows(), variables.size, panel_width, 1};
  }
  buffers.doubles.resize(n_rows(), panel_width);
  rows_->pack(all, variables, buffers.doubles);
  return {buffers.doubles.data(), n_rows(), variables.size, 1, n_rows()};
}

Strided<float> Root::layout(Index panel, const float* values) const {
  return {.values = values,
          .rows = height_of(panel),
          .cols = variables_of(panel).size,
          .row_stride = by_rows_ ? panel_width : 1,
          .col_stride = by_rows_ ? 1 : padded(n_rows()),
          .ahead = offset_of(panel + 1) - offset_of(panel)};
}

void Root::round_off(Index panel, Buffers& buffers, float* to) const {
  const Strided<double> from = by_rows_ ? exact(panel, buffers).transposed() : exact(panel, buffers);
  const Index stride = by_rows_ ? panel_width : padded(n_rows());
  for (Index line = 0; line < from.cols; ++line) {
    const double* const values = from.values + (line * from.col_stride);
    float* const out = to + (line * stride);
    for (Index i = 0; i < from.rows; ++i) out[i] = static_cast<float>(values[i]);
    std::fill(out + from.rows, out + stride, 0.0F);
  }
}

Strided<float> Root::rounded(Index panel, Buffers& buffers) const {
  if (copy_.size() > 0) return layout(panel, &copy_[offset_of(panel)]);
  buffers.floats.resize(panel_width * padded(n_rows()));
  round_off(panel, buffers, buffers.floats.data());
  return layout(panel, buffers.floats.data());
}

void Root::keep_copy() {
  const double size = static_cast<double>(n_rows()) * static_cast<double>(n_variables());
  require_memory(size / 2, "the solver");
  copy_.resize(offset_of(n_panels()));
  prefer_huge_pages(copy_.data(), sizeof(float) * static_cast<std::size_t>(copy_.size()));
  for_each_segment(n_panels(), flops_per_read * size, [&](Span panels) {
    Buffers buffers;
    for (Index panel = panels.first; panel < following(panels).first; ++panel) {
      checkpoint();
      round_off(panel, buffers, &copy_[offset_of(panel)]);
    }
  });
}

/// Calls use(variables, panel of Z, X'Z). X has `count` columns.
template <class T, class Use>
void Root::for_each_panel(Span panels, const Eigen::MatrixX<T>& thin, Index count, const Use& use) const {
  Buffers buffers;
  Eigen::MatrixX<T> images(thin.rows(), panel_width);
  Eigen::MatrixX<T> turned(panel_width, by_rows_ && wastes_lanes(count) ? count : 0);
  for (Index panel = panels.first; panel < following(panels).first; ++panel) {
    if (panel % 8 == 0) checkpoint();
    Strided<T> z;
    if constexpr (std::is_same_v<T, float>) {
      z = rounded(panel, buffers);
    } else {
      z = exact(panel, buffers);
    }
    images.setZero();
    if (turned.size() > 0 && z.cols == panel_width) {
      turned.setZero();
      add_thin_product(Columns<const Eigen::MatrixX<T>>(z.values, z.cols, z.rows, z.row_stride),
                       Strided<T>{thin.data(), z.rows, count, thin.rows(), 1}, turned);
      for (Index j = 0; j < panel_width; ++j) {
        for (Index k = 0; k < count; ++k) images(k, j) = turned(j, k);
      }
    } else {
      add_thin_product(thin.leftCols(z.rows), z, images.leftCols(z.cols));
    }
    use(variables_of(panel), z, images.leftCols(z.cols));
  }
}

void Root::scan(const In& block, const Visit<float>& visit) const {
  for_each_panel({.first = 0, .size = n_panels()}, thin_of<float>(block), block.cols(),
                 [&](Span variables, const Strided<float>& /*z*/, auto images) { visit(variables, images); });
}

void Root::cross(const In& block, Out out) const {
  const Eigen::MatrixXf thin = thin_of<float>(block);
  const double flops = 2 * static_cast<double>(thin.size()) * static_cast<double>(n_variables());
  for_each_segment(n_panels(), flops, [&](Span panels) {
    for_each_panel(panels, thin, block.cols(), [&](Span variables, const Strided<float>& /*z*/, auto images) {
      for (Index k = 0; k < block.cols(); ++k) {
        for (Index j = 0; j < variables.size; ++j) out(variables.first + j, k) = images(k, j);
      }
    });
  });
}

template <class T>
MatrixXd Root::round_trip(const In& block, const Visit<T>& weigh) const {
  const Eigen::MatrixX<T> thin = thin_of<T>(block);
  const double flops = 4 * static_cast<double>(thin.size()) * static_cast<double>(n_variables());
  const Index count = block.cols();
  // Only the columns of floats are whole packets.
  const bool along_z = std::is_same_v<T, float> && !by_rows_ && wastes_lanes(count);
  const Index height = along_z ? padded(n_rows()) : thin.rows();
  const Index width = along_z ? count : n_rows();
  const MatrixXd total = sum_segments(n_panels(), flops, height, width, [&](Span segment, Out sum) {
    Eigen::MatrixX<T> part(height, width);
    for_each_piece(segment, panels_per_sum, [&](Span panels) {
      part.setZero();
      for_each_panel(panels, thin, count, [&](Span variables, const Strided<T>& z, auto images) {
        weigh(variables, images);
        if (along_z) {
          add_thin_product(Columns<const Eigen::MatrixX<T>>(z.values, height, z.cols, z.col_stride),
                           Strided<T>{images.data(), z.cols, count, thin.rows(), 1}, part);
        } else {
          add_thin_product(images, z.transposed(), part.leftCols(z.rows));
        }
      });
      for (Index i = 0; i < part.size(); ++i) sum.data()[i] += part.data()[i];
    });
  });
  if (along_z) return total.topRows(n_rows());
  return total.topRows(count).transpose();
}

template MatrixXd Root::round_trip<float>(const In&, const Visit<float>&) const;
template MatrixXd Root::round_trip<double>(const In&, const Visit<double>&) const;

}  // namespace efakit::large
