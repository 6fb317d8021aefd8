#include "inference/wishart.hpp"

#include <cmath>

#include "runtime/draws.hpp"

namespace efakit {

void draw_wishart_factor(Random& random, double df, Out factor) {
  const Index p = factor.rows();
  for (Index j = 0; j < p; ++j) {
    double* column = factor.col(j).data();
    factor.col(j).head(j).setZero();
    column[j] = std::sqrt(draw_chi_square(random, df - static_cast<double>(j)));
    draw_normals(random, {column + j + 1, column + p});
  }
}

}  // namespace efakit
