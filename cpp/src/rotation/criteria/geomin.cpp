// Geomin (Yates 1987; Browne 2001):
//   f = sum_i g_i,  g_i = (prod_j (l_ij^2 + delta))^(1/m),  df/dl_ij = 2 g_i l_ij / (m (l_ij^2 + delta)).
#include <algorithm>
#include <cmath>

#include "rotation/criterion.hpp"

namespace efakit::rotation {
namespace {

/// Logarithms are the cost, so a row's terms are multiplied first, as many as stay within `decades` of 1. A
/// term is at least delta, and taken to be under 10^largest unless delta is larger, as loadings are scaled to
/// about 1.
Index terms_per_logarithm(double delta, double decades, double largest) {
  return static_cast<Index>(decades / std::clamp(std::abs(std::log10(delta)), largest, decades));
}

struct Geomin {
  double delta;
  // Doubles span 308 decades each way, and floats 38. A scout that overflows only shortens its step.
  Index n_double_terms = terms_per_logarithm(delta, 280, 4);
  Index n_float_terms = terms_per_logarithm(delta, 34, 2);

  template <class Real>
  Real operator()(const Block<Real> loadings, const Derivatives<Real> out) const {
    using namespace lanewise;
    const Index p = loadings.rows;
    const Index m = loadings.cols;
    const Index n_terms = is_single_problem<Real> ? n_double_terms : n_float_terms;
    const Real share = 1 / static_cast<double>(m);
    const auto shifted = [loadings, shift = Real(delta)](auto row, Index j) {
      return mul_add(row(loadings, j), row(loadings, j), typename decltype(row)::Value(shift));
    };
    // Short passes let the processor overlap the rows. These columns are free until the last pass.
    const Block<Real> products = out.curvature.col(0);
    const Block<Real> means = out.gradient.col(m - 1);
    means.fill(0);
    for (Index first = 0; first < m; first += n_terms) {
      products.fill(1);
      for (Index j = first; j < std::min(first + n_terms, m); ++j)
        for_each_row<Real>(p, [=](auto row) { row.set(products, 0, row(products) * shifted(row, j)); });
      for_each_row<Real>(p, [=](auto row) { row.set(means, 0, row(means) + log(row(products))); });
    }
    Totals<Real> value;
    for_each_row<Real>(p, [=, &value](auto row) {
      const auto mean = exp(share * row(means));
      row.of(value) += mean;
      row.set(means, 0, 2 * share * mean);
    });
    for (Index j = 0; j < m; ++j) {
      for_each_row<Real>(p, [=](auto row) {
        const auto loading = row(loadings, j);
        const auto curvature = row(means) / shifted(row, j);
        row.set(out.curvature, j, curvature);
        row.set(out.gradient, j, loading * curvature);
      });
    }
    return value.total();
  }
};

}  // namespace

std::unique_ptr<Criterion> geomin(double delta) { return criterion_of(Geomin{.delta = delta}); }

}  // namespace efakit::rotation
