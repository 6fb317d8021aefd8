// The criteria that are quadratic forms in the squared loadings q: f = sum(q o X) / 4, whose gradient is L o
// X. With r the sums of the rows of q and s those of its columns,
//   X_ij = by_row r_i - by_own q_ij + by_column s_j + by_others (sum(s) - s_j).
#include "rotation/criterion.hpp"

namespace efakit::rotation {
namespace {

struct Quartic {
  double by_row = 1;
  double by_own = 1;
  double by_column = 0;
  double by_others = 0;
  /// The curvature is X + own_curvature q.
  double own_curvature = 0;

  template <class T>
  Lanes<T> operator()(const Strip<T> strip) const {
    using Real = Lanes<T>;
    const Index p = strip.loadings.rows;
    const Index m = strip.loadings.cols;
    // The last column of the gradient is free until each of its rows is reached.
    const Block<Real> row_terms = strip.gradient.col(m - 1);
    const Index n_summed = by_row != 0 ? m : 0;
    for (Index i = 0; i < p; ++i) {
      Real squares = 0;
      for (Index j = 0; j < n_summed; ++j)
        squares = mul_add(strip.loadings(i, j), strip.loadings(i, j), squares);
      row_terms(i) = by_row * squares;
    }
    const Block<Real> sums = strip.column_squares;
    Real all_columns = 0;
    for (Index j = 0; j < sums.cols; ++j) all_columns += sums(j);
    const Real own_weight = -by_own;
    const Real own_bend = own_curvature;
    Real total = 0;
    for (Index j = 0; j < m; ++j) {
      const Real shift =
          j < sums.cols ? (by_column * sums(j)) + (by_others * (all_columns - sums(j))) : Real(0);
      Real column = 0;
      for (Index i = 0; i < p; ++i) {
        const Real loading = strip.loadings(i, j);
        const Real square = loading * loading;
        const Real weight = mul_add(own_weight, square, row_terms(i) + shift);
        strip.curvature(i, j) = mul_add(own_bend, square, weight);
        strip.gradient(i, j) = loading * weight;
        column = mul_add(square, weight, column);
      }
      total += column;
    }
    return total * 0.25;
  }
};

std::unique_ptr<Criterion> quartic(Quartic form) {
  return criterion_of(form, {.column_squares = form.by_column != 0 || form.by_others != 0, .target = {}});
}

}  // namespace

/// 4 f = kappa sum_j s_j^2 - sum(q o q). With the second derivative of the fourth powers, the curvature of a
/// plane is nearly that of best_angle (plane.hpp), which is small where the loadings are nearly normal.
std::unique_ptr<Criterion> orthomax(double kappa) {
  return quartic({.by_row = 0, .by_column = kappa, .own_curvature = -2});
}

/// Crawford and Ferguson (1970) weigh the complexity of the rows against that of the columns:
///   4 f = (1 - kappa) sum_i sum_(j != l) q_ij q_il + kappa sum_j sum_(i != k) q_ij q_kj.
std::unique_ptr<Criterion> crawford_ferguson(double kappa) {
  return quartic({.by_row = 1 - kappa, .by_column = kappa});
}

/// Direct oblimin (Jennrich and Sampson 1966): 4 f = sum_(j != l) (sum_i q_ij q_il - gamma s_j s_l / p).
std::unique_ptr<Criterion> oblimin(double gamma, Index n_variables) {
  return quartic({.by_others = -gamma / static_cast<double>(n_variables)});
}

/// Bi-quartimin (Jennrich and Bentler 2011), over the group factors: f = sum_i sum_(j != l) q_ij q_il.
std::unique_ptr<Criterion> bifactor() { return of_group_factors(quartic({.by_row = 4, .by_own = 4})); }

}  // namespace efakit::rotation
