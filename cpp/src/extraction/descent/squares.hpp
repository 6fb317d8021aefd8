// The least-squares criteria. `Symmetric` is whatever multiply() takes for a matrix, and `Element` is a Real,
// or a number that the lanes share. Each views its operands.
#pragma once

#include "extraction/descent/objective.hpp"

namespace efakit {

/// tr((K (Sigma - R))^2) / 2 for a diagonal K. `total` is tr(K R K R).
template <class Real, class Symmetric, class Element>
class LeastSquares final : public Objective<Real> {
 public:
  LeastSquares(Symmetric corr, Block<Element> weights, const Real& total)
      : corr_(corr), weights_(weights), total_(total) {}

  // With B = K L and C = L'B: dF/dL = 2 K (L C + Psi B - R B) and dF/dpsi = K^2 diag(Sigma - R).
  Evaluation<Real> evaluate(Block<Real> point, Block<Real> derivatives, const Metric<Real>& metric) override {
    using namespace lanewise;
    const Block<Real> loadings = loadings_of(point);
    const Block<Real> gradient = loadings_of(derivatives);
    const Block<Real> weighted = metric.weighted;
    const Block<Element> weights = weights_;
    scale_rows(weights, loadings, weighted);
    cross(loadings, weighted, metric.inner);
    multiply(corr_, weighted, gradient);
    const Real explained = dot(weighted, gradient);
    multiply(loadings, metric.inner, gradient, Into::subtract);
    Totals<Real> diagonal;
    for_each_row<Real>(point.rows, [&](auto row) {
      const auto psi = row(point, loadings.cols);
      const auto weight = row(weights);
      auto residual = psi - 1;
      for (Index k = 0; k < loadings.cols; ++k) {
        row.set(gradient, k, 2 * weight * ((psi * row(weighted, k)) - row(gradient, k)));
        residual = mul_add(row(loadings, k), row(loadings, k), residual);
      }
      row.of(diagonal) += weight * weight * psi * ((2 * residual) - psi);
      row.set(derivatives, loadings.cols, weight * weight * residual);
      row.set(metric.weights, 0, weight);
    });
    // The value is a difference of sums as large as `total_`.
    return {.value = (0.5 * (total_ + dot(metric.inner, metric.inner) + diagonal.total())) - explained,
            .rounding = 64 * epsilon_of<Real> * total_};
  }

  void unweight(Block<Real> /*point*/, Block<Real> block, Block<Real> /*projection*/,
                Block<Real> out) override {
    divide_rows(weights_, block, out);
  }

 private:
  Symmetric corr_;
  Block<Element> weights_;
  const Real& total_;
};

/// Half the sum of w (Sigma - R)^2 over all elements. The minimiser steps by K = diag(k), with k_i k_j near
/// w_ij, and its secants learn the difference. `total` is the sum of w r^2.
template <class Real, class Element>
class PairwiseSquares final : public Objective<Real> {
 public:
  PairwiseSquares(Block<Element> corr, Block<Element> pair_weights, Block<Element> weights, const Real& total)
      : corr_(corr), pair_weights_(pair_weights), weights_(weights), total_(total) {
    arena_.lay_out([&] { residuals_ = arena_.take(corr.rows, corr.rows); });
  }

  // With E = w o (Sigma - R): dF/dL = 2 E L and dF/dpsi = diag(E).
  Evaluation<Real> evaluate(Block<Real> point, Block<Real> derivatives, const Metric<Real>& metric) override {
    const Block<Real> loadings = loadings_of(point);
    scale_rows(weights_, loadings, metric.weighted);
    cross(loadings, metric.weighted, metric.inner);
    outer(loadings, loadings, residuals_);
    for (Index i = 0; i < point.rows; ++i) residuals_(i, i) += point(i, loadings.cols);
    const Block<Real> residuals = residuals_.flat();
    const Block<Element> corr = corr_.flat();
    const Block<Element> pair_weights = pair_weights_.flat();
    Totals<Real> squares;
    for_each_row<Real>(residuals.rows, [&](auto row) {
      const auto residual = row(residuals) - row(corr);
      const auto weighted = row(pair_weights) * residual;
      row.of(squares) += weighted * residual;
      row.set(residuals, 0, 2 * weighted);
    });
    multiply(residuals_, loadings, loadings_of(derivatives));
    for (Index i = 0; i < point.rows; ++i) {
      derivatives(i, loadings.cols) = 0.5 * residuals_(i, i);
      metric.weights(i) = weights_(i);
    }
    return {.value = 0.5 * squares.total(), .rounding = 64 * epsilon_of<Real> * total_};
  }

  void unweight(Block<Real> /*point*/, Block<Real> block, Block<Real> /*projection*/,
                Block<Real> out) override {
    divide_rows(weights_, block, out);
  }

 private:
  Block<Element> corr_;
  Block<Element> pair_weights_;
  Block<Element> weights_;
  const Real& total_;
  Arena<Real> arena_;
  Block<Real> residuals_;
};

/// tr((I - K Sigma)^2) / 2 for K = R^-1 (Joreskog and Goldberger 1972). `squares` is K o K, and `weights`
/// diag(K).
template <class Real, class Symmetric, class Element>
class GeneralizedSquares final : public Objective<Real> {
 public:
  GeneralizedSquares(Symmetric corr, Symmetric inverse, Symmetric squares, Block<Element> weights,
                     bool is_collinear)
      : corr_(corr), inverse_(inverse), squares_(squares), weights_(weights), is_collinear_(is_collinear) {}

  // With B = K L and C = L'B: dF/dL = 2 (B C + K Psi B - B) and dF/dpsi = diag(B B' + K Psi K - K).
  Evaluation<Real> evaluate(Block<Real> point, Block<Real> derivatives, const Metric<Real>& metric) override {
    using namespace lanewise;
    const Block<Real> loadings = loadings_of(point);
    const Block<Real> psi = uniquenesses_of(point);
    const Block<Real> gradient = loadings_of(derivatives);
    const Block<Real> psi_gradient = uniquenesses_of(derivatives);
    const Block<Real> weighted = metric.weighted;
    const Block<Element> weights = weights_;
    multiply(inverse_, loadings, weighted);
    cross(loadings, weighted, metric.inner);
    scale_rows(psi, weighted, metric.spare);
    multiply(inverse_, metric.spare, gradient);
    multiply(weighted, metric.inner, gradient, Into::add);
    multiply(squares_, psi, psi_gradient);

    // 2 F = tr(K Sigma K Sigma - K Sigma) - tr(K Sigma) + p, a difference of sums as large as `magnitude`.
    Totals<Real> twice;
    Totals<Real> magnitude;
    for_each_row<Real>(point.rows, [&](auto row) {
      const auto weight = row(weights);
      row.of(magnitude) += mul_add(row(psi), row(psi_gradient), weight);
      auto derivative = row(psi_gradient) - weight;
      typename decltype(row)::Value common = 1;
      for (Index k = 0; k < loadings.cols; ++k) {
        const auto half = row(gradient, k) - row(weighted, k);
        common = mul_add(half, row(loadings, k), common);
        derivative = mul_add(row(weighted, k), row(weighted, k), derivative);
        row.set(gradient, k, 2 * half);
      }
      row.of(twice) += mul_add(row(psi), derivative - weight, common);
      row.set(psi_gradient, 0, derivative);
      row.set(metric.weights, 0, weight);
    });
    return {.value = 0.5 * (twice.total() - trace(metric.inner)),
            .rounding = 64 * epsilon_of<Real> * (magnitude.total() + dot(metric.inner, metric.inner))};
  }

  /// Where R is nearly singular, Sigma cannot follow it, and the curvature is K Sigma K rather than K. The
  /// two agree at a fit, and stepping by the first takes tens of iterations where K takes thousands.
  void unweight(Block<Real> point, Block<Real> block, Block<Real> /*projection*/, Block<Real> out) override {
    multiply(corr_, block, out);
    if (!is_collinear_) return;
    Metric<Real> room;
    arena_.lay_out([&] { room.take(arena_, block.rows, block.cols); });
    // Sigma^-1 = Psi^-1 - S (I + L'S)^-1 S', for S = Psi^-1 L.
    divide_rows(uniquenesses_of(point), loadings_of(point), room.weighted);
    cross(loadings_of(point), room.weighted, room.inner);
    add_to_diagonal<Real>(1, room.inner);
    (void)invert_definite(room.inner);
    cross(room.weighted, out, room.spare_square);
    divide_rows(uniquenesses_of(point), out, room.spare);
    const Block<Real> solved{out.data, block.cols, block.cols};
    multiply(room.inner, room.spare_square, solved);
    multiply(room.weighted, solved, room.spare, Into::subtract);
    multiply(corr_, room.spare, out);
  }

 private:
  Symmetric corr_;
  Symmetric inverse_;
  Symmetric squares_;
  Block<Element> weights_;
  bool is_collinear_;
  Arena<Real> arena_;
};

}  // namespace efakit
