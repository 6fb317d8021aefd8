#include "correlation/influence.hpp"

#include <algorithm>
#include <memory>

#include "correlation/incomplete/influence.hpp"
#include "correlation/ordinal/influence.hpp"
#include "correlation/pearson/influence.hpp"
#include "correlation/state.hpp"
#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace efakit {

MatrixXd Influences::sums_of_squares(const Vector& multipliers) const {
  const UsedRows& used = sample_.state().rows;
  const Index p = sample_.n_variables();
  VectorXd factors = map(multipliers);
  if (multipliers.empty()) {
    factors = VectorXd::NullaryExpr(used.count, [&](Index row) { return used.root_weight(row); }).cwiseAbs2();
  }
  return efakit::sums_of_squares(*reader(), factors, p);
}

MatrixXd sums_of_squares(InfluenceReader& reader, const VectorXd& multipliers, Index p) {
  MatrixXd sums = MatrixXd::Zero(p, p);
  MatrixXd buffer(most_influence_rows, p);
  for (Index first = 0; first < multipliers.size(); first += most_influence_rows) {
    checkpoint();
    const Index size = std::min(most_influence_rows, multipliers.size() - first);
    reader.load({.first = first, .size = size});
    for (Index j = 0; j + 1 < p; ++j) {
      auto slab = buffer.topLeftCorner(size, p - 1 - j);
      reader.correlations(j, slab);
      slab = slab.cwiseAbs2();
      cross(slab, multipliers.segment(first, size), sums.col(j).tail(p - 1 - j), Into::add);
    }
  }
  mirror_lower(sums);
  return sums;
}

std::unique_ptr<Influences> influences_of(const Sample& sample, InfluenceForm form) {
  check_rows(sample.state());
  if (is_complete_pearson(sample)) return pearson_influences(sample);
  if (sample.summary().method != Correlation::pearson) return rank_or_ordinal_influences(sample, form);
  if (sample.summary().missing == Missing::pairwise) return pairwise_influences(sample);
  return sample.summary().missing == Missing::mean ? mean_filled_influences(sample) : fiml_influences(sample);
}

}  // namespace efakit
