#include "correlation/incomplete/present_values.hpp"

#include "correlation/scaled.hpp"

namespace efakit {

void pack_unweighted(const ScaledData& z, Span rows, Out out) {
  z.pack(rows, {.first = 0, .size = z.n_cols()}, out);
  if (z.rows->root_weights.empty()) return;
  out.array().colwise() /= map(z.rows->root_weights).segment(rows.first, rows.size).array();
}

// (z^2 - 1) / 2n, where z has the divisor n and std_dev has n - 1.
void own_deviations(const Sample& sample, const VectorXd& present, Span rows, Out out) {
  ScaledData z = standardized(sample.state());
  z.scale = map(sample.std_dev()).cwiseInverse();
  z.fill_gaps = false;
  pack_unweighted(z, rows, out);
  for (Index j = 0; j < z.n_cols(); ++j) {
    auto column = out.col(j).array();
    column = column.isNaN().select(0, (column.square() / (2 * (present[j] - 1))) - (0.5 / present[j]));
  }
}

}  // namespace efakit
