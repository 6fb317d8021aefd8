#include "extraction/spectrum.hpp"

#include <algorithm>
#include <cmath>

#include "extraction/start.hpp"
#include "linalg/top_eigenpairs.hpp"

namespace efakit {
namespace {

// A factor that the data do not support shrinks toward zero. Below this its loadings are under 3e-6.
constexpr double negligible_eigenvalue = 1e-11;
// The eigenvalues that are left out are only compared with limits, or start a descent, so 5% will do.
constexpr double rough = 0.05;
// The last eigenvalue taken and the first left out count as equal within this share, which is a thousand
// times the default tolerance of the gradient.
constexpr double tie = 1e-5;
// A difference under this share of its terms has lost five digits, and is_exact() needs more than are left.
constexpr double cancelled = 1e-5;

}  // namespace

Spectrum::Spectrum(const Criterion& criterion, Parameters& point)
    : correlations_(criterion.correlations()),
      point_(point),
      is_eigenvectors_(criterion.has_eigenvector_optima()),
      scale_(criterion.scale(point.uniquenesses())) {
  scaled_ = scale_.asDiagonal() * point.loadings();
  auto [values, axes] = eigenpairs(cross(scaled_, scaled_));
  multiply(scaled_, axes, point.loadings());
  scaled_ = point.loadings();
  for (Index k = 0; k < values.size(); ++k) {
    weakest_ = scaled_.col(k).squaredNorm();
    if (weakest_ < negligible_eigenvalue) scaled_.col(k).setZero();
    point.loadings().col(k) = scaled_.col(k).cwiseQuotient(scale_);
  }
  noise_level_ = Reduced(correlations_, scale_, point.uniquenesses()).noise_level();
  finest_ = scale_.cwiseAbs2().minCoeff() * point.uniquenesses().mean();

  // At a stationary point, |D (R - Psi) D|^2 splits between the eigenvalues taken and those left.
  if (correlations_.dense() == nullptr) return;
  const VectorXd weights = scale_.cwiseAbs2();
  const auto psi = point.uniquenesses().array();
  const double total =
      correlations_.squared_norm(weights) - (weights.array().square() * psi * (2 - psi)).sum();
  left_over_ = total - values.squaredNorm();
  if (is_eigenvectors_ && left_over_ > cancelled * total) return;
  // The difference has cancelled, so take the residuals themselves.
  MatrixXd residuals = scale_.asDiagonal() * map(*correlations_.dense()) * scale_.asDiagonal();
  residuals.diagonal().array() -= weights.array() * psi;
  outer(scaled_, scaled_, residuals, Into::subtract);
  left_over_ = residuals.squaredNorm();
}

void Spectrum::find_rest(Index count, double tolerance) {
  count = std::min(count, scale_.size());
  if (rest_.values.size() >= count && rest_tolerance_ <= tolerance) return;
  // A small problem is decomposed whole, and the search will want two pairs.
  if (scale_.size() < 40) count = 2;
  const Reduced rest(correlations_, scale_, point_.uniquenesses(), &scaled_);
  TopEigenpairs found =
      top_eigenpairs(rest, count, {.tolerance = tolerance, .max_columns = 600, .start = rest_.vectors});
  rest_tolerance_ = found.is_full ? 0 : tolerance;
  rest_ = {std::move(found.values), std::move(found.vectors)};
}

bool Spectrum::rest_is_below(double limit) {
  if (limit > 0 && left_over_ < limit * limit) return true;
  find_rest(1, rough);
  // A Ritz value lies below its eigenvalue, by less than its residual, so a close call is refined.
  const double margin = (limit / rest_.values[0]) - 1;
  if (margin > 0 && margin < 4 * rough) find_rest(1, std::max(margin / 4, 1e-3));
  return rest_.values[0] < limit;
}

bool Spectrum::is_top() {
  return !is_eigenvectors_ || rest_is_below(weakest_ + (tie * (weakest_ + finest_)));
}

// For the eigenvalues g of Psi^-1/2 R Psi^-1/2: g_m > 2 g_(m+1), and g_m - 1 > 4.5 (g_(m+1) - 1). The
// first catches too many factors, the second too few. Both limits come from simulation.
bool Spectrum::has_clear_gap() {
  return rest_is_below(std::min((weakest_ - noise_level_) / 2, weakest_ / 4.5));
}

bool Spectrum::keeps_gap_until(const VectorXd& uniquenesses) {
  const double shift =
      (scale_.array().square() * (uniquenesses - point_.uniquenesses()).array().abs()).maxCoeff();
  return rest_is_below(weakest_ - (2 * shift));
}

Parameters Spectrum::exchanged() {
  find_rest(1, rough);
  Parameters point = point_;
  point.loadings().rightCols(1) = loadings_from(leading(rest_, 1), scale_);
  return point;
}

Neighbourhood Spectrum::neighbourhood() {
  find_rest(2, rough);
  const Index n_factors = point_.n_factors();
  MatrixXd wider(scale_.size(), n_factors + rest_.values.size());
  wider << point_.loadings(), loadings_from(rest_, scale_, weakest_start);
  const VectorXd last = scaled_.col(n_factors - 1).cwiseAbs2() / std::max(weakest_, negligible_eigenvalue);
  return {std::move(wider), n_factors, rest_.vectors.cwiseAbs2().rowwise().maxCoeff().cwiseMax(last)};
}

}  // namespace efakit
