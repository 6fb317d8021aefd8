#include "extraction/restarts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "extraction/spectrum.hpp"
#include "extraction/start.hpp"

namespace efakit {
namespace {

// A pinned variable's uniqueness, as a share of what the others leave of it. On real tables any share from
// 0.4 to 1 did as well as the first. The second is that of the bound.
constexpr double plausible_share = 0.7;
constexpr double heywood_share = 0.05;

/// Moves column k of the loadings into the uniquenesses.
void give_up(Index k, Parameters& point) { point.uniquenesses() += point.values.col(k).cwiseAbs2(); }

}  // namespace

void Restarts::surround(const Parameters& best, MatrixXd next_factors) {
  best_ = &best;
  next_factors_ = std::move(next_factors);
  n_exchanges_ = 0;
  aims_.resize(0);
}

Parameters Restarts::next(Restart kind) {
  switch (kind) {
    case Restart::pinned:
      return pinned(plausible_share);
    case Restart::heywood:
      return pinned(heywood_share);
    case Restart::repinned:
      return repinned();
    case Restart::aimed:
      return aimed();
    case Restart::exchanged:
      return exchanged();
  }
  return {};
}

/// Favours the variables of which the others could explain much of what is `left`. So one of a near-duplicate
/// pair is likely, until the other has been pinned.
Index Restarts::draw(const In& left) {
  weights_ = (left.col(0).array().max(0.0) / unexplained_.array()).sqrt();
  double rest = random_.uniform() * weights_.sum();
  for (Index i = 0; i < weights_.size(); ++i) {
    rest -= weights_[i];
    if (rest < 0) return i;
  }
  return weights_.size() - 1;
}

/// Makes column k of the loadings the variable's own, as a step of Cholesky's method would. The uniquenesses
/// hold the variance that the columns before it leave.
void Restarts::pin(Index variable, Index k, double share, Parameters& point) const {
  auto left = point.uniquenesses();
  auto column = point.values.col(k);
  criterion_.correlations().column(variable, column);
  for (Index j = 0; j < k; ++j) column -= point.values(variable, j) * point.values.col(j);
  // Little may be left of the variable, so the pivot is kept away from 0.
  column[variable] = std::max(left[variable] - (share * unexplained_[variable]), unexplained_[variable] / 2);
  column /= std::sqrt(column[variable]);
  left -= column.cwiseAbs2();
  if (k + 1 == point.n_factors()) left = left.cwiseMax(share * unexplained_);
}

Parameters Restarts::pinned(double share) {
  Parameters point;
  point.resize(best_->n_variables(), best_->n_factors());
  point.uniquenesses().setOnes();
  for (Index k = 0; k < point.n_factors(); ++k) pin(draw(point.uniquenesses()), k, share, point);
  return point;
}

Parameters Restarts::repinned() {
  Parameters point = *best_;
  const Index first = std::max<Index>(point.n_factors() - (random_.uniform() < 0.5 ? 1 : 2), 0);
  for (Index last = point.n_factors() - 1; last >= first; --last) {
    // The square favours the weak factors.
    const auto back = static_cast<Index>(std::pow(random_.uniform(), 2) * static_cast<double>(last + 1));
    if (back > 0) point.values.col(last - back).swap(point.values.col(last));
    give_up(last, point);
  }
  for (Index k = first; k < point.n_factors(); ++k)
    pin(draw(point.uniquenesses()), k, plausible_share, point);
  return point;
}

Parameters Restarts::aimed() {
  Parameters point = *best_;
  if (aims_.size() == 0 || aims_.maxCoeff() <= 0) {
    // Without an inverse, only the factors that are left out tell what more could be explained.
    aims_ = point.uniquenesses();
    for (Index k = 0; k < next_factors_.cols(); ++k) aims_ += next_factors_.col(k).array().square();
    aims_ /= unexplained_.array();
  }
  Index variable = 0;
  aims_.maxCoeff(&variable);
  const Index last = point.n_factors() - 1;
  give_up(last, point);
  pin(variable, last, plausible_share, point);
  // The variables that the new factor serves as well, such as a near duplicate, need no turn of their own.
  aims_ = (point.uniquenesses().array() < best_->uniquenesses().array() / 2).select(0, aims_);
  aims_[variable] = 0;
  return point;
}

/// The closest pairs come first. Factors are ranked by the variance that they explain: one that a
/// near-duplicate pair holds has a large canonical eigenvalue, but is worth little.
Parameters Restarts::exchanged() {
  if (next_factors_.size() == 0) {
    Parameters point = *best_;
    next_factors_ = Spectrum(criterion_, point).next_factors();
  }
  const Index choice = n_exchanges_++;
  if (choice >= next_factors_.cols() * best_->n_factors()) return repinned();
  MatrixXd loadings =
      multiply(best_->loadings(), eigenpairs(cross(best_->loadings(), best_->loadings())).vectors);
  loadings.col(loadings.cols() - 1 - (choice / next_factors_.cols())) =
      next_factors_.col(choice % next_factors_.cols());
  return start_from(loadings);
}

}  // namespace efakit
