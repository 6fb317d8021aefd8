#include "extraction/restarts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "extraction/bounds.hpp"
#include "extraction/descent/objective.hpp"
#include "extraction/spectrum.hpp"
#include "extraction/start.hpp"

namespace efakit {
namespace {

// A pinned variable's uniqueness, as a share of what the others leave of it. On real tables any share from
// 0.4 to 1 did as well as the first. The second is that of the bound.
constexpr double plausible_share = 0.7;
constexpr double bound_share = 0.05;

}  // namespace

Restarts::Restarts(const Criterion& criterion, const VectorXd& unexplained, std::uint64_t seed)
    : criterion_(criterion),
      unexplained_(unexplained),
      random_(seed),
      favour_(unexplained.cwiseSqrt().cwiseInverse()),
      n_draws_(VectorXd::Zero(unexplained.size())),
      weights_(unexplained.size()) {}

void Restarts::surround(const Parameters& best, MatrixXd next_factors) {
  best_ = &best;
  point_.resize(best.n_variables(), best.n_factors());
  next_factors_ = std::move(next_factors);
  n_exchanges_ = 0;
  aims_.resize(0);
  markers_.clear();
}

const Parameters& Restarts::next(Restart kind) {
  if (is_independent(kind)) {
    pinned(kind == Restart::pinned ? plausible_share : bound_share);
  } else if (kind == Restart::aimed) {
    aimed();
  } else if (kind == Restart::exchanged) {
    exchanged();
  } else {
    repinned(kind == Restart::steered);
  }
  return point_;
}

Index Restarts::draw_by_weights() {
  std::partial_sum(weights_.begin(), weights_.end(), weights_.begin());
  const double position = random_.uniform() * weights_[weights_.size() - 1];
  return std::count_if(weights_.begin(), weights_.end() - 1, [&](double total) { return total <= position; });
}

/// Favours the variables of which the others could explain much of what is left. So one of a near-duplicate
/// pair is likely, until the other has been pinned. After k draws a variable weighs 1 / (k + 1) as much, so
/// that few starts repeat one another.
Index Restarts::draw() {
  using namespace lanewise;
  const Block<double> left = uniquenesses_of(block_of(point_.values));
  const Block<double> favour = block_of(favour_);
  const Block<double> weights = block_of(weights_);
  for_each_row<double>(left.rows,
                       [&](auto row) { row.set(weights, 0, sqrt(max(row(left), 0)) * row(favour)); });
  const Index variable = draw_by_weights();
  const double count = n_draws_[variable] += 1;
  favour_[variable] *= count / (count + 1);
  return variable;
}

/// By the fourth power of how far what is left exceeds 1 / (R^-1)_ii. The floor gives every variable a
/// chance.
Index Restarts::draw_steered() {
  const double share = classical_share(point_.n_variables(), point_.n_factors());
  weights_ = (share * point_.uniquenesses().array() / unexplained_.array() - 1).max(1e-9).square().square();
  return draw_by_weights();
}

/// A step of Cholesky's method: column k holds the variable's covariances, and becomes its own factor. The
/// uniquenesses hold the variance that the columns so far leave.
void Restarts::take_out(Index variable, Index k, double pivot) {
  using namespace lanewise;
  const Block<double> point = block_of(point_.values);
  const Block<double> left = uniquenesses_of(point);
  const double before = left(variable);
  const double reciprocal = 1 / std::sqrt(pivot);
  for_each_row<double>(point.rows, [&](auto row) {
    auto loading = row(point, k);
    for (Index j = 0; j < k; ++j) loading = mul_add(-point(variable, j), row(point, j), loading);
    loading *= reciprocal;
    row.set(point, k, loading);
    row.set(left, 0, row(left) - (loading * loading));
  });
  point(variable, k) = pivot * reciprocal;
  left(variable) = before - pivot;
}

void Restarts::pin(Index variable, Index k, double share) {
  auto left = point_.uniquenesses();
  criterion_.correlations().column(variable, point_.values.col(k));
  // Little may be left of the variable, so the pivot is kept away from 0.
  take_out(variable, k,
           std::max(left[variable] - (share * unexplained_[variable]), unexplained_[variable] / 2));
  if (k + 1 == point_.n_factors()) left = left.cwiseMax(share * unexplained_);
}

/// Column k becomes the factor of the best optimum that runs through this variable.
void Restarts::keep(Index marker, Index k) {
  const auto loadings = best_->loadings();
  if (k == 0) point_.uniquenesses() = best_->uniquenesses() + loadings.rowwise().squaredNorm();
  multiply(loadings, loadings.row(marker).transpose().eval(), point_.values.col(k));
  // A factor may have faded away.
  take_out(marker, k, std::max(point_.uniquenesses()[marker] - best_->uniquenesses()[marker], least_bound));
}

void Restarts::pinned(double share) {
  point_.uniquenesses().setOnes();
  for (Index k = 0; k < point_.n_factors(); ++k) pin(draw(), k, share);
}

/// Canonical factors mix the variables that are on their bounds. To give up a marker frees just that one.
void Restarts::repinned(bool steers) {
  const Index n_factors = point_.n_factors();
  for (Index k = std::ssize(markers_); k < n_factors; ++k) {
    if (k == 0) point_.uniquenesses().setOnes();
    point_.uniquenesses().cwiseQuotient(best_->uniquenesses()).maxCoeff(&markers_.emplace_back());
    keep(markers_.back(), k);
  }
  const Index n_kept = std::max<Index>(n_factors - (random_.uniform() < 0.5 ? 1 : 2), 0);
  std::vector<Index> kept = markers_;
  while (std::ssize(kept) > n_kept)
    kept.erase(kept.begin() + static_cast<Index>(random_.uniform() * static_cast<double>(kept.size())));
  point_.uniquenesses().setOnes();
  for (Index k = 0; const Index marker : kept) keep(marker, k++);
  for (Index k = n_kept; k < n_factors; ++k) {
    const Index variable = steers ? draw_steered() : draw();
    pin(variable, k, random_.uniform() < 0.5 ? bound_share : plausible_share);
  }
}

void Restarts::aimed() {
  point_ = *best_;
  if (aims_.size() == 0 || aims_.maxCoeff() <= 0) {
    // Without an inverse, only the factors that are left out tell what more could be explained.
    aims_ = point_.uniquenesses();
    for (Index k = 0; k < next_factors_.cols(); ++k) aims_ += next_factors_.col(k).array().square();
    aims_ /= unexplained_.array();
  }
  Index variable = 0;
  aims_.maxCoeff(&variable);
  const Index last = point_.n_factors() - 1;
  point_.uniquenesses() += point_.values.col(last).cwiseAbs2();
  pin(variable, last, plausible_share);
  // The variables that the new factor serves as well, such as a near duplicate, need no turn of their own.
  aims_ = (point_.uniquenesses().array() < best_->uniquenesses().array() / 2).select(0, aims_);
  aims_[variable] = 0;
}

/// The closest pairs come first. Factors are ranked by the variance that they explain: one that a
/// near-duplicate pair holds has a large canonical eigenvalue, but is worth little.
void Restarts::exchanged() {
  if (next_factors_.size() == 0) {
    Parameters point = *best_;
    next_factors_ = Spectrum(criterion_, point).next_factors();
  }
  const Index choice = n_exchanges_++;
  if (choice >= next_factors_.cols() * best_->n_factors()) return repinned(false);
  MatrixXd loadings =
      multiply(best_->loadings(), eigenpairs(cross(best_->loadings(), best_->loadings())).vectors);
  loadings.col(loadings.cols() - 1 - (choice / next_factors_.cols())) =
      next_factors_.col(choice % next_factors_.cols());
  point_ = start_from(loadings);
}

}  // namespace efakit
