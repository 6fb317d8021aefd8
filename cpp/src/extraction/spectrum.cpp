#include "extraction/spectrum.hpp"

#include <algorithm>
#include <cmath>

#include "extraction/spectrum_limits.hpp"
#include "extraction/start.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/top_eigenpairs.hpp"

namespace efakit {
namespace {

// The eigenvalues that are left out are only compared with limits, or start a descent, so 5% will do.
constexpr double rough = 0.05;
// A difference under this share of its terms has lost five digits, and is_exact() needs more than are left.
constexpr double cancelled = 1e-5;
// Up to this size, Cholesky's test of whether a limit is above the eigenvalues costs less than finding one.
constexpr Index factored_size = 200;

}  // namespace

// The eigenvalues of noise end at (1 + sqrt(p / n))^2 times their mean (Marchenko and Pastur 1967). The
// margin allows for the scatter of the largest.
double spectrum_limits::noise_edge(const Sample& sample) {
  constexpr double margin = 1.5;
  const double reach =
      std::sqrt(static_cast<double>(sample.n_variables()) / sample.effective_n().value_or(infinity));
  return margin * reach * (2 + reach);
}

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
    if (weakest_ < spectrum_limits::negligible_eigenvalue) scaled_.col(k).setZero();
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
  left_over_ = residuals().squaredNorm();
}

MatrixXd Spectrum::residuals() const {
  MatrixXd result = scale_.asDiagonal() * map(*correlations_.dense()) * scale_.asDiagonal();
  result.diagonal().array() -= scale_.array().square() * point_.uniquenesses().array();
  outer(scaled_, scaled_, result, Into::subtract);
  return result;
}

void Spectrum::find_rest(Index count, double tolerance) {
  count = std::min(count, scale_.size());
  if (rest_.values.size() >= count && rest_tolerance_ <= tolerance) return;
  const Reduced rest(correlations_, scale_, point_.uniquenesses(), &scaled_);
  TopEigenpairs found =
      top_eigenpairs(rest, count, {.tolerance = tolerance, .max_columns = 600, .start = rest_.vectors});
  rest_tolerance_ = found.is_full ? 0 : tolerance;
  rest_ = {std::move(found.values), std::move(found.vectors)};
}

bool Spectrum::rest_is_below(double limit) {
  // The factors themselves leave eigenvalues of 0.
  if (!(limit > 0)) return false;
  if (left_over_ < limit * limit) return true;
  if (correlations_.dense() != nullptr && scale_.size() <= factored_size) {
    MatrixXd difference = -residuals();
    difference.diagonal().array() += limit;
    return cholesky(difference);
  }
  find_rest(1, rough);
  // A Ritz value lies below its eigenvalue, by less than its residual, so a close call is refined.
  const double margin = (limit / rest_.values[0]) - 1;
  if (margin > 0 && margin < 4 * rough) find_rest(1, std::max(margin / 4, 1e-3));
  return rest_.values[0] < limit;
}

bool Spectrum::is_top() {
  return !is_eigenvectors_ || rest_is_below(spectrum_limits::saddle_above(weakest_, finest_));
}

bool Spectrum::is_exact() const { return left_over_ < spectrum_limits::exact_below(finest_); }

bool Spectrum::is_beyond_doubt() {
  const double edge = noise_level_ * spectrum_limits::noise_edge(correlations_.sample());
  return rest_is_below(std::min(spectrum_limits::clear_gap_below(weakest_, noise_level_), edge));
}

bool Spectrum::keeps_gap_until(const VectorXd& uniquenesses) {
  const double shift =
      (scale_.array().square() * (uniquenesses - point_.uniquenesses()).array().abs()).maxCoeff();
  return rest_is_below(spectrum_limits::gap_kept_below(weakest_, shift));
}

Parameters Spectrum::exchanged() {
  find_rest(1, rough);
  Parameters point = point_;
  point.loadings().rightCols(1) = loadings_from(leading(rest_, 1), scale_);
  return point;
}

MatrixXd Spectrum::next_factors() {
  find_rest(2, rough);
  return loadings_from(rest_, scale_, weakest_start);
}

}  // namespace efakit
