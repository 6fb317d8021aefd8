#pragma once

#include "linalg/dense.hpp"
#include "runtime/random.hpp"

namespace efakit {

/// Fills the p x p `factor` with a lower triangular T, zeros above, such that T T' is Wishart(I, df), for
/// df > p - 1 (Bartlett 1933). With R = C C', (C T)(C T)' has the distribution of the centred cross products
/// of df + 1 normal rows whose covariance matrix is R.
void draw_wishart_factor(Random& random, double df, Out factor);

}  // namespace efakit
