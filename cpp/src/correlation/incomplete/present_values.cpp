#include "correlation/incomplete/present_values.hpp"

#include "correlation/pearson/measure.hpp"
#include "correlation/scaled.hpp"
#include "data/refusals.hpp"

namespace efakit {

void pack_unweighted(const ScaledData& z, Span rows, Out out) {
  z.pack(rows, {.first = 0, .size = z.n_cols()}, out);
  if (z.rows->root_weights.empty()) return;
  out.array().colwise() /= map(z.rows->root_weights).segment(rows.first, rows.size).array();
}

PresentValues::PresentValues(const Sample& sample) : z_(standardized(sample.state())) {
  const auto columns = measure_columns(z_.data, *z_.rows);
  if (!columns) refuse_magnitude(z_.data);
  z_.scale = map(columns->spread).cwiseInverse();
  z_.fill_gaps = false;
  weights_ = columns->weight - map(columns->n_missing).array();
}

void PresentValues::deviations(Span rows, Out out) const {
  pack_unweighted(z_, rows, out);
  for (Index j = 0; j < out.cols(); ++j) {
    auto z = out.col(j).array();
    z = z.isNaN().select(0, (z.square() - 1) / (2 * weights_[j]));
  }
}

}  // namespace efakit
