#include "inference/resampling.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>
#include <utility>

#include "correlation/dimensions.hpp"
#include "inference/wishart.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

// Above this mean weight, a binomial draw for each row is cheaper than a draw for each observation.
constexpr double heavy_weight = 32;

/// A Random as the standard library's distributions want it.
struct Bits {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()() const { return random->bits(); }

  Random* random;
};

}  // namespace

Resampler::Resampler(const Sample& sample, bool keep_units)
    : sample_(sample), weights_(sample.row_weights()) {
  if (is_parametric()) {
    prepare_matrix(keep_units);
  } else {
    prepare_rows();
  }
}

void Resampler::prepare_rows() {
  if (has_survey_weights(sample_)) {
    carried_ = weights_;
    map(weights_) = (map(carried_).array() > 0).cast<double>();
  }
  n_draws_ = std::round(map(weights_).sum());
  if (n_draws_ > 1e15)
    throw InputError(Kind::memory,
                     "The weights sum to " + text(n_draws_) + ": too many observations to resample.");
  if ((map(weights_).array() == 1).all()) return;
  totals_.resize(weights_.size());
  std::partial_sum(weights_.begin(), weights_.end(), totals_.begin());
}

void Resampler::prepare_matrix(bool keep_units) {
  n_draws_ = sample_.effective_n().value_or(0);
  if (n_draws_ == 0)
    throw InputError(Kind::needs_n_obs, "The bootstrap needs the rows of the data, or n_obs with a matrix.");
  const bool has_too_few = sample_.is_wide() || n_draws_ <= static_cast<double>(sample_.n_variables());
  if (!sample_.has_normal_theory() || has_too_few || sample_.is_indefinite()) {
    throw InputError(
        Kind::needs_rows,
        "The bootstrap needs the rows of the data here. It can redraw a matrix only if that is an ordinary "
        "Pearson one, from more observations than variables.");
  }
  root_ = symmetric_power(sample_.corr(), 0.5) / std::sqrt(n_draws_ - 1);
  if (keep_units) root_.array().colwise() *= map(sample_.std_dev()).array();
}

Sample Resampler::draw(Random& random) const {
  if (!is_parametric()) {
    const bool is_heavy = n_draws_ > heavy_weight * static_cast<double>(weights_.size());
    Vector counts = is_heavy ? counts_by_row(random) : counts_by_observation(random);
    if (!carried_.empty()) map(counts).array() *= map(carried_).array();
    return sample_.reweighted(std::move(counts));
  }
  MatrixXd square(root_.rows(), root_.cols());
  draw_wishart_factor(random, n_draws_ - 1, square);
  const MatrixXd factor = multiply(root_, square);
  outer_lower(factor, square);
  mirror_lower(square);
  return Sample::from_matrix(square, n_draws_);
}

// Integer weights give the same draws as repeated rows.
Vector Resampler::counts_by_observation(Random& random) const {
  Vector counts(weights_.size());
  const double total = totals_.empty() ? n_draws_ : totals_.back();
  for (auto left = static_cast<Index>(n_draws_); left > 0; --left) {
    const double position = random.uniform() * total;
    const Index row = totals_.empty() ? static_cast<Index>(position)
                                      : std::ranges::upper_bound(totals_, position) - totals_.begin();
    map(counts)[std::min(row, std::ssize(counts) - 1)] += 1;
  }
  return counts;
}

// A multinomial, as binomials conditional on the rows after each.
Vector Resampler::counts_by_row(Random& random) const {
  Vector counts(weights_.size());
  Bits bits{&random};
  auto left = static_cast<std::int64_t>(n_draws_);
  for (std::size_t row = counts.size(); row-- > 0 && left > 0;) {
    if (weights_[row] == 0) continue;
    const std::int64_t count =
        std::binomial_distribution<std::int64_t>(left, weights_[row] / totals_[row])(bits);
    counts[row] = static_cast<double>(count);
    left -= count;
  }
  return counts;
}

}  // namespace efakit
