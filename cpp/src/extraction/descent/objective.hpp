// What the minimiser needs to know of a discrepancy between R and Sigma = L L' + Psi. Near a fit,
// each is tr(K (Sigma - R) K (Sigma - R)) / 2 for a weight matrix K (Browne 1974).
//
// Everything in this folder is written for a `Real`, which is double or Lanes (kernels/blocks.hpp). A point
// is a block of p x (m + 1): loadings and uniquenesses side by side. Gradients and steps have the same form.
#pragma once

#include "kernels/blocks.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/operator.hpp"

namespace efakit {

template <class Real>
Block<Real> loadings_of(Block<Real> point) {
  return point.left(point.cols - 1);
}
template <class Real>
Block<Real> uniquenesses_of(Block<Real> point) {
  return point.col(point.cols - 1);
}

template <class Real>
struct Evaluation {
  Real value = 0;
  /// How far rounding may have moved the value.
  Real rounding = 0;
  /// The same for the gradient over the weights, where that is more than the weights themselves suggest.
  Real gradient_rounding = 0;
};

/// The weight matrix at the point last evaluated, with room for a criterion to work in.
template <class Real>
struct Metric {
  /// diag(K)
  Block<Real> weights;
  /// K L
  Block<Real> weighted;
  /// L'K L
  Block<Real> inner;
  Block<Real> spare;
  Block<Real> spare_column;
  Block<Real> spare_square;

  void take(Arena<Real>& arena, Index n_variables, Index n_factors) {
    for (Block<Real>* column : {&weights, &spare_column}) *column = arena.take(n_variables);
    for (Block<Real>* block : {&weighted, &spare}) *block = arena.take(n_variables, n_factors);
    for (Block<Real>* square : {&inner, &spare_square}) *square = arena.take(n_factors, n_factors);
  }
};

template <class Real>
class Objective {
 public:
  Objective() = default;
  Objective(const Objective&) = delete;
  Objective& operator=(const Objective&) = delete;
  virtual ~Objective() = default;

  virtual Evaluation<Real> evaluate(Block<Real> point, Block<Real> gradient, const Metric<Real>& metric) = 0;
  /// out = K^-1 block, or a better guess at the inverse curvature, where projection = L' block.
  virtual void unweight(Block<Real> point, Block<Real> block, Block<Real> projection, Block<Real> out) = 0;
};

// One problem goes to linalg/, where R may be known by its products alone.
inline void multiply(const SymmetricOperator* matrix, Block<double> block, Block<double> image) {
  matrix->apply(map(block), map(image));
}
inline double invert_definite(Block<double> square) { return invert_definite(map(square)); }
inline bool cholesky(Block<double> square) { return cholesky(map(square)); }
inline void invert_lower(Block<double> lower) { invert_lower(map(lower)); }
inline double sum_of_logs(Block<double> values) { return sum_of_logs(values.data, values.size()); }

template <class Real>
void add_to_diagonal(Real value, Block<Real> square) {
  for (Index k = 0; k < square.rows; ++k) square(k, k) += value;
}

template <class Real>
Real trace(Block<Real> square) {
  Real total = 0;
  for (Index k = 0; k < square.rows; ++k) total += square(k, k);
  return total;
}

/// out = diag(scale) block
template <class Element, class Real>
void scale_rows(const Block<Element> scale, const Block<Real> block, const Block<Real> out) {
  for_each_row<Real>(block.rows, [&](auto row) {
    const auto factor = row(scale);
    for (Index k = 0; k < block.cols; ++k) row.set(out, k, factor * row(block, k));
  });
}

/// out = diag(scale)^-1 block
template <class Element, class Real>
void divide_rows(const Block<Element> scale, const Block<Real> block, const Block<Real> out) {
  for_each_row<Real>(block.rows, [&](auto row) {
    const auto factor = 1 / row(scale);
    for (Index k = 0; k < block.cols; ++k) row.set(out, k, factor * row(block, k));
  });
}

}  // namespace efakit
