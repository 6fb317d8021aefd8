// Geomin (Yates 1987; Browne 2001):
//   f = sum_i g_i,  g_i = (prod_j (l_ij^2 + delta))^(1/m),  df/dl_ij = 2 g_i l_ij / (m (l_ij^2 + delta)).
#include <algorithm>
#include <cmath>
#include <type_traits>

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

  template <class T>
  Lanes<T> operator()(const Strip<T> strip) const {
    using Real = Lanes<T>;
    const Block<Real> loadings = strip.loadings;
    const Index p = loadings.rows;
    const Index m = loadings.cols;
    const Index n_terms = std::is_same_v<T, double> ? n_double_terms : n_float_terms;
    const Real share = 1 / static_cast<double>(m);
    const Real shift = delta;
    // Short passes let the processor overlap the rows. This column is free until the last pass.
    const Block<Real> means = strip.gradient.col(m - 1);
    for (Index first = 0; first < m; first += n_terms) {
      const Index end = std::min(first + n_terms, m);
      const Block<Real> products = strip.curvature.col(0);
      for (Index i = 0; i < p; ++i) {
        Real product = 1;
        for (Index j = first; j < end; ++j) product *= mul_add(loadings(i, j), loadings(i, j), shift);
        products(i) = product;
      }
      for (Index i = 0; i < p; ++i) means(i) = log(products(i)) + (first > 0 ? means(i) : Real(0));
    }
    Real value = 0;
    for (Index i = 0; i < p; ++i) {
      const Real mean = exp(share * means(i));
      value += mean;
      means(i) = 2 * share * mean;
    }
    for (Index j = 0; j < m; ++j) {
      for (Index i = 0; i < p; ++i) {
        const Real loading = loadings(i, j);
        const Real curvature = means(i) / mul_add(loading, loading, shift);
        strip.curvature(i, j) = curvature;
        strip.gradient(i, j) = loading * curvature;
      }
    }
    return value;
  }
};

}  // namespace

std::unique_ptr<Criterion> geomin(double delta) {
  return criterion_of(Geomin{.delta = delta}, {.target = {}, .value_of_zeros = delta});
}

}  // namespace efakit::rotation
