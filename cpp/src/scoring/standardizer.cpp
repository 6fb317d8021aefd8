#include "scoring/standardizer.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "data/blocks.hpp"

namespace efakit {

Standardizer::Standardizer(VectorXd centre, VectorXd scale)
    : centre_(std::move(centre)), scale_(std::move(scale)) {}

Standardizer::Standardizer(const ScoringModel& model)
    : Standardizer(map(model.sample().mean()), map(model.sample().std_dev()).cwiseInverse()) {
  const SampleSummary& summary = model.sample().summary();
  // Ranks and latent means have variance 1 with the divisor n. Deviations have n - 1.
  const double correction = std::sqrt(1 - (1 / summary.n_obs.value_or(infinity)));
  for (Index j = 0; j < std::ssize(summary.ranks); ++j)
    recode(j, summary.ranks[j].values, correction * map(summary.ranks[j].scores));
  for (Index j = 0; j < std::ssize(summary.categories); ++j)
    recode(j, summary.categories[j].values, correction * model.items()->values[j].standardized);
}

void Standardizer::recode(Index variable, const Vector& values, const VectorXd& scores) {
  if (values.empty()) return;
  recodings_.resize(static_cast<std::size_t>(centre_.size()));
  recodings_[variable] = {.values = values, .scores = scores};
  centre_[variable] = 0;
  scale_[variable] = 1;
}

void Standardizer::rescale(const VectorXd& factors) {
  for (Index j = 0; j < factors.size(); ++j) {
    if (recodings_.empty() || recodings_[j].values.empty()) {
      scale_[j] *= factors[j];
    } else {
      recodings_[j].scores *= factors[j];
    }
  }
}

void Standardizer::pack(DataView block, Index first, Out out) const {
  pack_block(block, centre_.data() + first, scale_.data() + first, out);
  for (Index j = 0; j < block.cols() && !recodings_.empty(); ++j)
    recodings_[first + j].apply(&out(0, j), block.rows(), 1);
}

void Standardizer::pack_transposed(DataView block, Index first, Out out) const {
  efakit::pack_transposed(block, centre_.data() + first, scale_.data() + first, out);
  for (Index j = 0; j < block.cols() && !recodings_.empty(); ++j)
    recodings_[first + j].apply(&out(j, 0), block.rows(), out.outerStride());
}

void Standardizer::Recoding::apply(double* column, Index count, Index stride) const {
  const Index size = std::ssize(values);
  for (Index i = 0; i < count && size > 0; ++i) {
    double& value = column[i * stride];
    // The last point at or below the value, by a binary search with no branch to mispredict.
    Index at = 0;
    for (Index left = size; left > 1; left -= left / 2)
      at += static_cast<Index>(values[at + (left / 2)] <= value) * (left / 2);
    if (value == values[at]) {
      value = scores[at];
    } else if (std::isfinite(value)) {
      at = std::min(at, size - 2);
      // Halves cannot overflow.
      const double share = ((value / 2) - (values[at] / 2)) / ((values[at + 1] / 2) - (values[at] / 2));
      value = scores[at] + (std::clamp(share, 0.0, 1.0) * (scores[at + 1] - scores[at]));
    }
  }
}

void check_width(DataView data, Index n_variables) {
  if (data.cols() == n_variables) return;
  throw InputError(Kind::mismatch, "The data have " + std::to_string(data.cols()) + " columns, but " +
                                       std::to_string(n_variables) + " variables were analysed.");
}

void refuse_infinity(const VectorXd& row, Index position) {
  std::vector<Index> columns;
  for (Index j = 0; j < row.size(); ++j) {
    if (std::isinf(row[j])) columns.push_back(j);
  }
  if (!columns.empty())
    throw InputError("Row " + std::to_string(position) + " is infinite in {columns}.", columns);
}

}  // namespace efakit
