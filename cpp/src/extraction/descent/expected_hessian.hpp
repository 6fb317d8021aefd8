#pragma once

#include "extraction/descent/objective.hpp"

namespace efakit {

/// Newton's equations under the expected Hessian, tr(K dSigma K dSigma), solved in O(p m^2).
///
/// With C = L'K L and U = K L C^-1, eliminating the loadings leaves (Q o Q) dpsi = g_psi + J'g_L, where
/// Q = K - U C U' and J dpsi = -(I - L U'/2) dPsi U is how the loadings follow the uniquenesses
/// (Jennrich and Robinson 1969). Then dL = (I - L U'/2) K^-1 g_L C^-1 / 2 + J dpsi.
template <class Real>
class ExpectedHessian {
  using Mask = MaskOf<Real>;

 public:
  void take(Arena<Real>& arena, Index n_variables, Index n_factors) {
    dual_ = arena.take(n_variables, n_factors);
    for (Block<Real>* square : {&inner_inverse_, &square_}) *square = arena.take(n_factors, n_factors);
    for (Block<Real>* column : {&reduced_, &inverse_curvature_}) *column = arena.take(n_variables);
  }

  void clear() {
    if constexpr (!is_single_problem<Real>) {
      for (const Block<Real> each : {dual_, inner_inverse_, reduced_}) each.fill(0);
    }
    inverse_curvature_.fill(1);
  }

  /// Moves the lanes of `moved` to `point`, whose evaluation left `metric`, and leaves those of `kept` as
  /// they are. Uniquenesses that are on their bound, with the gradient pressing them to it, are held. Returns
  /// where any is held that was not before.
  Mask update(Mask moved, Mask kept, const Block<Real> point, Block<Real> gradient, const Block<Real> bounds,
              const Metric<Real>& metric) {
    using namespace lanewise;
    const Block<Real> psi = uniquenesses_of(point);
    const Block<Real> weights = metric.weights;
    Totals<Real> on_bound;
    Totals<Real> noise;
    for_each_row<Real>(psi.rows, [&](auto row) {
      row.of(on_bound) += select(row(psi) <= row(bounds), 1, 0);
      row.of(noise) += row(psi) * row(weights);
    });
    const Real weakest =
        min(noise.total() * (noise_multiple / static_cast<double>(psi.rows)), weakest_factor);
    if (any(kept)) {
      invert_inner(moved, weakest, metric.inner, square_);
      multiply(metric.weighted, square_, metric.spare);
      copy_where(moved, square_, inner_inverse_);
      copy_where(moved, metric.spare, dual_);
    } else {
      invert_inner(moved, weakest, metric.inner, inner_inverse_);
      multiply(metric.weighted, inner_inverse_, dual_);
    }
    if (any(moved && on_bound.total() > 0)) reduce(point, gradient, metric);

    const Block<Real> dual = dual_;
    const Block<Real> weighted = metric.weighted;
    const Block<Real> reduced = reduced_;
    const Block<Real> before = inverse_curvature_;
    const Block<Real> after = metric.spare_column;
    const bool any_on_bound = any(moved && on_bound.total() > 0);
    Totals<Real> newly_held;
    for_each_row<Real>(dual.rows, [&](auto row) {
      auto diagonal = -row(weights);
      for (Index k = 0; k < dual.cols; ++k) diagonal = mul_add(row(dual, k), row(weighted, k), diagonal);
      row.set(after, 0, 1 / mul_add(diagonal, diagonal, least_curvature * row(weights)));
    });
    if (any_on_bound) {
      for_each_row<Real>(dual.rows, [&](auto row) {
        const auto held = row(psi) <= row(bounds) && row(reduced) > 0;
        row.of(newly_held) += select(held && row(before) > 0, 1, 0);
        row.set(after, 0, select(held, 0, row(after)));
      });
    }
    copy_where(moved, after, inverse_curvature_);
    return moved && newly_held.total() > 0;
  }

  /// Replaces a gradient with the solution of the equations.
  void solve(Objective<Real>& objective, Block<Real> point, const Metric<Real>& metric,
             const Block<Real> step) {
    reduce(point, step, metric);
    objective.unweight(point, loadings_of(step), square_, metric.spare);
    multiply(metric.spare, inner_inverse_, loadings_of(step));
    const Block<Real> dual = dual_;
    const Block<Real> reduced = reduced_;
    const Block<Real> inverse_curvature = inverse_curvature_;
    for_each_row<Real>(dual.rows, [&](auto row) {
      const auto change = row(reduced) * row(inverse_curvature);
      row.set(step, dual.cols, change);
      for (Index k = 0; k < dual.cols; ++k) row.set(step, k, (0.5 * row(step, k)) - (change * row(dual, k)));
    });
    project(point, loadings_of(step), loadings_of(step));
  }

  /// Moves the loadings along with uniquenesses that fall by `fall`: loadings -= J fall.
  void follow(Block<Real> point, Block<Real> fall, const Metric<Real>& metric, Block<Real> loadings) {
    scale_rows(fall, dual_, metric.spare);
    add_multiple(Real(1), metric.spare, loadings);
    project(point, metric.spare, loadings);
  }

 private:
  // The expected Hessian vanishes along a factor that fades away, and along the uniqueness of a variable
  // that has a factor to itself. These floors keep the steps finite; they do not move the optimum.
  static constexpr double weakest_factor = 0.03;
  static constexpr double least_curvature = 1e-4;
  // Under least squares of precise data, a factor that is as weak as the uniquenesses is no fading one. So
  // the first floor is at most this many times their weighted mean.
  static constexpr double noise_multiple = 3;

  static void invert_inner(Mask moved, Real weakest, Block<Real> inner, Block<Real> inverse) {
    using namespace lanewise;
    inverse.copy(inner);
    const Real log_determinant = invert_definite(inverse);
    Mask is_sound = equal(log_determinant, log_determinant);
    for (Index k = 0; k < inner.rows; ++k) is_sound = is_sound && inverse(k, k) * weakest < 1;
    if (!any(moved && !is_sound)) return;
    inverse.copy(inner);
    // The second term keeps the ridge above the rounding error of a large C.
    add_to_diagonal<Real>(select(is_sound, 0, weakest + (4096 * epsilon_of<Real> * trace(inner))), inverse);
    (void)invert_definite(inverse);
  }

  /// Leaves g_psi + J'g_L in `reduced_`, and L'g_L in `square_`.
  void reduce(Block<Real> point, const Block<Real> gradient, const Metric<Real>& metric) {
    using namespace lanewise;
    cross(loadings_of(point), loadings_of(gradient), square_);
    multiply(dual_, square_, metric.spare);
    const Block<Real> dual = dual_;
    const Block<Real> along = metric.spare;
    const Block<Real> reduced = reduced_;
    for_each_row<Real>(dual.rows, [&](auto row) {
      auto sum = row(gradient, dual.cols);
      for (Index k = 0; k < dual.cols; ++k)
        sum = mul_add(row(dual, k), (0.5 * row(along, k)) - row(gradient, k), sum);
      row.set(reduced, 0, sum);
    });
  }

  /// loadings -= L U'block / 2
  void project(Block<Real> point, Block<Real> block, Block<Real> loadings) {
    const Block<Real> square = square_;
    cross(dual_, block, square);
    for (Index i = 0; i < square.size(); ++i) square.data[i] *= 0.5;
    multiply(loadings_of(point), square, loadings, Into::subtract);
  }

  /// C^-1, and U, whose columns are dual to the loadings: U'L = I.
  Block<Real> inner_inverse_;
  Block<Real> dual_;
  Block<Real> square_;
  Block<Real> reduced_;
  /// 1 / diag(Q o Q), or 0 for a uniqueness that is held.
  Block<Real> inverse_curvature_;
};

}  // namespace efakit
