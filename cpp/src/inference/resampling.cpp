#include "inference/resampling.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "correlation/state.hpp"
#include "inference/wishart.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"
#include "runtime/draws.hpp"

namespace efakit {
namespace {

// Above this mean weight, a binomial draw for each row is cheaper than a draw for each observation.
constexpr double heavy_weight = 32;

}  // namespace

void Urn::add(Index unit, double multiplicity) {
  units_.push_back(unit);
  totals_.push_back((totals_.empty() ? 0 : size()) + multiplicity);
  is_even_ = is_even_ && multiplicity == 1;
}

void Urn::draw(Random& random, double n_draws, double worth, Vector& counts) const {
  auto left = static_cast<std::int64_t>(n_draws);
  if (n_draws <= heavy_weight * static_cast<double>(units_.size())) {
    // Whole frequencies give the same draws as repeated rows.
    // Local copies stay in registers, where the stores to the counts cannot touch them.
    const double total = size();
    const Index last = std::ssize(units_) - 1;
    Random local = random;
    for (; left > 0; --left) {
      const double position = local.uniform() * total;
      const Index k = is_even_ ? static_cast<Index>(position)
                               : std::ranges::upper_bound(totals_, position) - totals_.begin();
      counts[units_[std::min(k, last)]] += worth;
    }
    random = local;
    return;
  }
  // A multinomial, as binomials conditional on the units after each.
  for (std::size_t k = units_.size(); k-- > 0 && left > 0;) {
    const double share = k == 0 ? 1 : 1 - (totals_[k - 1] / totals_[k]);
    const std::int64_t count = draw_binomial(random, left, share);
    counts[units_[k]] += worth * static_cast<double>(count);
    left -= count;
  }
}

Resampler::Resampler(const Sample& sample, bool keep_units) : sample_(sample) {
  if (sample.has_rows()) {
    prepare_rows();
  } else {
    prepare_matrix(keep_units);
  }
}

void Resampler::prepare_rows() {
  check_rows(sample_.state());
  const UsedRows& rows = sample_.state().rows;
  const SurveyDesign& design = sample_.state().design;
  const Vector& frequencies = sample_.options().frequencies;
  if (rows.weights.count > 1e15) {
    throw InputError(Kind::memory, "The frequencies sum to " + text(rows.weights.count) +
                                       ": too many observations to resample.");
  }
  strata_.resize(static_cast<std::size_t>(design.n_strata));
  for (Index k = 0, n_seen = 0; k < rows.count; ++k) {
    Urn& stratum = strata_[design.stratum_of_row.empty() ? 0 : design.stratum_of_row[k]];
    if (design.cluster_of_row.empty()) {
      stratum.add(rows.position(k), frequencies.empty() ? 1 : frequencies[rows.position(k)]);
    } else if (design.cluster_of_row[k] == n_seen) {
      stratum.add(n_seen++, 1);
    }
  }
}

Vector Resampler::draw_frequencies(Random& random) const {
  const Sample::State& state = sample_.state();
  const SurveyDesign& design = state.design;
  const auto n_rows = static_cast<std::size_t>(state.data.value_or(DataView()).rows());
  Vector counts(design.n_clusters > 0 ? static_cast<std::size_t>(design.n_clusters) : n_rows);
  // G draws from G units have (G - 1) / G of the variance: half, with two to a stratum. So a design draws
  // G - 1, and scales them up (Rao and Wu 1988).
  const bool has_design = design.n_clusters > 0 || design.n_strata > 1;
  for (const Urn& stratum : strata_) {
    const double size = std::round(stratum.size());
    const double n_draws = has_design ? std::max(size - 1, 1.0) : size;
    stratum.draw(random, n_draws, size / n_draws, counts);
  }
  if (design.n_clusters == 0) return counts;
  Vector frequencies(n_rows);
  const Vector& own = state.options.frequencies;
  for (Index k = 0; k < state.rows.count; ++k) {
    const Index row = state.rows.position(k);
    frequencies[row] = counts[design.cluster_of_row[k]] * (own.empty() ? 1 : own[row]);
  }
  return frequencies;
}

void Resampler::prepare_matrix(bool keep_units) {
  n_draws_ = sample_.effective_n().value_or(0);
  if (n_draws_ == 0)
    throw InputError(Kind::needs_n_obs, "The bootstrap needs the rows of the data, or n_obs with a matrix.");
  if (sample_.summary().is_sparse) {
    throw InputError(
        Kind::needs_rows,
        "The bootstrap resamples dense rows only, and sparse data are too far from normal for their "
        "matrix to be redrawn. Pass data.toarray().");
  }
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
  if (!is_parametric()) return sample_.reweighted(draw_frequencies(random));
  MatrixXd square(root_.rows(), root_.cols());
  draw_wishart_factor(random, n_draws_ - 1, square);
  const MatrixXd factor = multiply(root_, square);
  outer_lower(factor, square);
  mirror_lower(square);
  return Sample::from_matrix(square, n_draws_);
}

}  // namespace efakit
