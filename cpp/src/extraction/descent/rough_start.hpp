#pragma once

#include "extraction/descent/objective.hpp"
#include "extraction/start.hpp"

namespace efakit {

/// Loadings that are roughly the best for given uniquenesses, from a few steps of subspace iteration on
/// M = D (R - Psi) D: a tenth of the cost of converged eigenpairs, and as good a start.
template <class Real>
class RoughStart {
  using Mask = MaskOf<Real>;

 public:
  RoughStart(Index n_variables, Index n_factors) {
    arena_.lay_out([&] {
      for (Block<Real>* each : {&block_, &trial_, &scaled_, &basis_})
        *each = arena_.take(n_variables, n_factors);
      for (Block<Real>* each : {&square_, &projection_}) *each = arena_.take(n_factors, n_factors);
      left_ = arena_.take(n_variables);
    });
  }

  /// Finds basis() and projection(). Returns where the block kept its rank. `product` multiplies by `corr`.
  template <class Symmetric>
  Mask find_subspace(Block<Real> corr, Symmetric product, const Block<Real> scale, const Block<Real> psi) {
    using namespace lanewise;
    pivot_columns(corr, scale, psi);
    const Block<Real> block = block_;
    const Block<Real> scaled = scaled_;
    Totals<Real> noise;
    for_each_row<Real>(psi.rows, [&](auto row) { row.of(noise) += row(scale) * row(scale) * row(psi); });
    // Negative eigenvalues reach down to minus the noise level, and must not outgrow a weak factor.
    const Real shift = noise.total() / (2.0 * static_cast<double>(psi.rows));
    Real captured = -infinity;
    Mask has_rank = !Mask{};
    Mask goes_on = has_rank;
    for (int step = 1;; ++step) {
      cross(block, block, square_);
      has_rank = has_rank && (cholesky(square_) || !goes_on);
      goes_on = goes_on && has_rank;
      if (!any(goes_on)) return has_rank;
      invert_lower(square_);
      outer(block, square_, trial_);
      scale_rows(scale, trial_, scaled);
      multiply(product, scaled, block);
      for_each_row<Real>(psi.rows, [&](auto row) {
        for (Index k = 0; k < block.cols; ++k)
          row.set(block, k, row(scale) * (row(block, k) - (row(psi) * row(scaled, k))));
      });
      const Real before = std::exchange(captured, dot(trial_, block));
      const Mask stops = goes_on && (Real(step) >= max_steps || captured - before < stalled * 2 * shift);
      if (any(stops)) {
        cross(trial_, block, square_);
        copy_where(stops, trial_, basis_);
        copy_where(stops, square_, projection_);
        goes_on = goes_on && !stops;
        if (!any(goes_on)) return has_rank;
      }
      add_multiple(shift, trial_, block);
    }
  }

  /// Writes D^-1 times a square root of V (V'M V) V'. Returns where no factor is too weak for that.
  Mask write_loadings(Block<Real> scale, Block<Real> loadings) {
    square_.copy(projection_);
    Mask is_strong = cholesky(square_);
    for (Index k = 0; k < square_.rows; ++k)
      is_strong = is_strong && square_(k, k) * square_(k, k) >= weakest_start;
    multiply(basis_, square_, block_);
    divide_rows(scale, block_, loadings);
    return is_strong;
  }

  /// V, with orthonormal columns, and V'M V.
  [[nodiscard]] Block<Real> basis() const { return basis_; }
  [[nodiscard]] Block<Real> projection() const { return projection_; }

 private:
  // A start needs no more: the minimiser's steps cost as much, and gain more.
  static constexpr int max_steps = 12;
  // The iteration ends when a step adds less than this share of the noise level to the eigenvalues.
  static constexpr double stalled = 0.02;

  /// The first columns of a pivoted Cholesky factor of M. Each pivot is the variable with the most common
  /// variance left, so the columns tend to come from different factors.
  void pivot_columns(const Block<Real> corr, const Block<Real> scale, const Block<Real> psi) {
    using namespace lanewise;
    const Block<Real> left = left_;
    const Block<Real> columns = trial_;
    for_each_row<Real>(left.rows, [&](auto row) { row.set(left, 0, 1 - row(psi)); });
    for (Index k = 0; k < columns.cols; ++k) {
      Real pivots = 0;
      Real most = -infinity;
      Real common = 0;
      for (Index i = 0; i < left.rows; ++i) {
        const Real weight = left(i) * scale(i) * scale(i);
        pivots = select(weight > most, static_cast<double>(i), pivots);
        common = select(weight > most, left(i), common);
        most = select(weight > most, weight, most);
      }
      const Block<Real> column = columns.col(k);
      const Block<Real> earlier{square_.data, k, 1};
      for (int index = 0; index < width_of<Real>; ++index) {
        const auto pivot = static_cast<Index>(lane(pivots, index));
        for (Index i = 0; i < left.rows; ++i) set_lane(column(i), index, lane(corr(i, pivot), index));
        for (Index j = 0; j < k; ++j) set_lane(earlier(j), index, lane(columns(pivot, j), index));
      }
      if (k > 0) multiply(columns.left(k), earlier, column, Into::subtract);
      // R - Psi need not be definite, so the pivot is kept away from 0.
      common = max(common, 0.1);
      const Real reciprocal = 1 / sqrt(common);
      for (Index i = 0; i < left.rows; ++i) {
        const Mask is_pivot = equal(pivots, static_cast<double>(i));
        column(i) = select(is_pivot, common, column(i)) * reciprocal;
        left(i) = select(is_pivot, -infinity, left(i) - (column(i) * column(i)));
      }
    }
    scale_rows(scale, columns, block_);
  }

  Arena<Real> arena_;
  Block<Real> block_;
  Block<Real> trial_;
  Block<Real> scaled_;
  Block<Real> basis_;
  Block<Real> square_;
  Block<Real> projection_;
  Block<Real> left_;
};

}  // namespace efakit
