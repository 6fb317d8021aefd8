#include "linalg/cholesky.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/small_inverse.hpp"
#include "linalg/products.hpp"

namespace efakit {
namespace {

// Up to the height of one register tile of a product, plain loops beat the recursion.
constexpr Index small_order = 12;
// Triangles up to this order are multiplied as squares. Such a square takes 18 kB, so it fits the stack
// and the first-level cache.
constexpr Index square_order = 48;

/// About half, in whole tiles of four columns.
Index half_of(Index order) { return ((order / 2) + 3) / 4 * 4; }

/// Factors the leading square of a tall panel and solves the rows below it (Toledo 1997).
bool factor_panel(Out panel) {
  const Index rows = panel.rows();
  const Index cols = panel.cols();
  if (cols > 4) {
    const Index left = half_of(cols);
    if (!factor_panel(panel.leftCols(left))) return false;
    Out rest = panel.bottomRightCorner(rows - left, cols - left);
    outer_lower(panel.bottomLeftCorner(rows - left, left), panel.block(left, 0, cols - left, left), rest,
                Into::subtract);
    return factor_panel(rest);
  }
  for (Index j = 0; j < cols; ++j) {
    double* column = &panel(0, j);
    for (Index k = 0; k < j; ++k) {
      const double* earlier = &panel(0, k);
      const double weight = earlier[j];
      for (Index i = j; i < rows; ++i) column[i] -= weight * earlier[i];
    }
    if (!(column[j] > 0)) return false;
    const double scale = 1 / std::sqrt(column[j]);
    for (Index i = j; i < rows; ++i) column[i] *= scale;
  }
  return true;
}

/// out = B T for lower triangular T.
void times_lower(const In& block, const In& lower, Out out) {
  if (lower.rows() <= square_order) return multiply(block, lower, out);
  const Index first = half_of(lower.rows());
  const Index second = lower.rows() - first;
  times_lower(block.leftCols(first), lower.topLeftCorner(first, first), out.leftCols(first));
  multiply(block.rightCols(second), lower.bottomLeftCorner(second, first), out.leftCols(first), Into::add);
  times_lower(block.rightCols(second), lower.bottomRightCorner(second, second), out.rightCols(second));
}

/// out -= T B for lower triangular T.
void subtract_lower_times(const In& lower, const In& block, Out out) {
  if (lower.rows() <= square_order) return multiply(lower, block, out, Into::subtract);
  const Index first = half_of(lower.rows());
  const Index second = lower.rows() - first;
  subtract_lower_times(lower.topLeftCorner(first, first), block.topRows(first), out.topRows(first));
  multiply(lower.bottomLeftCorner(second, first), block.topRows(first), out.bottomRows(second),
           Into::subtract);
  subtract_lower_times(lower.bottomRightCorner(second, second), block.bottomRows(second),
                       out.bottomRows(second));
}

void invert_small_lower(Out& lower) {
  for (Index j = lower.rows() - 1; j >= 0; --j) {
    const double pivot = lower(j, j) = 1 / lower(j, j);
    for (Index i = lower.rows() - 1; i > j; --i) {
      double sum = 0;
      for (Index k = j + 1; k <= i; ++k) sum += lower(i, k) * lower(k, j);
      lower(i, j) = -pivot * sum;
    }
  }
}

}  // namespace

bool cholesky(Out square) {
  const bool definite = factor_panel(square);
  for (Index j = 1; j < square.cols(); ++j) std::fill_n(&square(0, j), j, 0.0);
  return definite;
}

void invert_lower(Out lower) {
  if (lower.rows() <= small_order) return invert_small_lower(lower);
  // [A 0; B C]^-1 = [A^-1 0; -C^-1 B A^-1, C^-1]
  const Index first = half_of(lower.rows());
  const Index second = lower.rows() - first;
  Out corner = lower.bottomLeftCorner(second, first);
  invert_lower(lower.topLeftCorner(first, first));
  invert_lower(lower.bottomRightCorner(second, second));
  double on_stack[square_order * square_order / 4];
  VectorXd on_heap(lower.rows() > square_order ? corner.size() : 0);
  const Out half_done(on_heap.size() > 0 ? on_heap.data() : on_stack, second, first, second);
  times_lower(corner, lower.topLeftCorner(first, first), half_done);
  corner.setZero();
  subtract_lower_times(lower.bottomRightCorner(second, second), half_done, corner);
}

double log_determinant_of_factor(In lower) {
  return 2 * sum_of_logs(lower.data(), lower.rows(), lower.outerStride() + 1);
}

void square_lower(In lower, Out out) {
  const Index order = lower.rows();
  for (Index i = 0; i < order; i += square_order) {
    const Index height = std::min(square_order, order - i);
    cross(lower.block(i, i, order - i, height), lower.block(i, 0, order - i, i + height),
          out.block(i, 0, height, i + height));
  }
  mirror_lower(out);
}

double invert_definite(Out square) {
  const Index order = square.rows();
  if (order == 0) return 0;
  if (order <= largest_unrolled_order) {
    double pivots[largest_unrolled_order];
    return invert_small_definite(square, pivots) ? sum_of_logs(pivots, order) : not_a_number;
  }
  double on_stack[square_order * square_order];
  VectorXd on_heap(order > square_order ? square.size() : 0);
  Out factor(on_heap.size() > 0 ? on_heap.data() : on_stack, order, order, order);
  factor = square;
  if (!cholesky(factor)) return not_a_number;
  const double log_determinant = log_determinant_of_factor(factor);
  invert_lower(factor);
  square_lower(factor, square);
  return log_determinant;
}

double sum_of_logs(const double* values, Index count, Index stride) {
  double sum = 0;
  double product = 1;
  for (Index i = 0; i < count; ++i) {
    const double value = values[i * stride];
    const double next = product * value;
    // Well inside the range of doubles, so that the product is never subnormal or infinite.
    if (next > 1e-200 && next < 1e200) {
      product = next;
    } else {
      sum += std::log(product);
      product = value;
    }
  }
  return sum + std::log(product);
}

}  // namespace efakit
