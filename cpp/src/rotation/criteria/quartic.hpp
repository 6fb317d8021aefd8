#pragma once

#include "rotation/criterion.hpp"

namespace efakit::rotation {

/// A quadratic form in the squared loadings q: f = sum(q o X) / 4, whose gradient is L o X. With r the sums
/// of the rows of q and s those of its columns,
///   X_ij = by_row r_i - by_own q_ij + by_column s_j + by_others (sum(s) - s_j) / p.
struct Quartic {
  double by_row = 1;
  double by_own = 1;
  double by_column = 0;
  double by_others = 0;

  template <class Real>
  Real operator()(const Block<Real> loadings, const Derivatives<Real> out) const {
    using namespace lanewise;
    const Index p = loadings.rows;
    const Index m = loadings.cols;
    // The last column of the gradient is free until each of its rows is reached.
    const Block<Real> row_terms = out.gradient.col(m - 1);
    row_terms.fill(0);
    for (Index j = 0; j < m; ++j) {
      for_each_row<Real>(p, [=](auto row) {
        const auto loading = row(loadings, j);
        row.set(row_terms, 0, mul_add(loading, loading, row(row_terms)));
      });
    }
    const bool has_column_terms = by_column != 0 || by_others != 0;
    const Real all_columns = by_others != 0 ? dot(loadings, loadings) : Real(0);
    const Real row_weight = by_row;
    const Real own_weight = -by_own;
    Real total = 0;
    for (Index j = 0; j < m; ++j) {
      const Real sum = has_column_terms ? dot(loadings.col(j), loadings.col(j)) : Real(0);
      const Real shift = (by_column * sum) + (by_others / static_cast<double>(p) * (all_columns - sum));
      Totals<Real> column;
      for_each_row<Real>(p, [=, &column](auto row) {
        using Value = typename decltype(row)::Value;
        const Value loading = row(loadings, j);
        const Value square = loading * loading;
        const Value weight =
            mul_add(Value(own_weight), square, mul_add(Value(row_weight), row(row_terms), Value(shift)));
        row.set(out.curvature, j, weight);
        row.set(out.gradient, j, loading * weight);
        row.of(column) = mul_add(square, weight, row.of(column));
      });
      total += column.total();
    }
    return total / 4;
  }
};

}  // namespace efakit::rotation
