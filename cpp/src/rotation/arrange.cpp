#include "rotation/arrange.hpp"

#include <cmath>
#include <utility>

#include "linalg/dense.hpp"
#include "rotation/alignment.hpp"
#include "rotation/problem.hpp"
#include "rotation/rotate.hpp"
#include "rotation/traits.hpp"

namespace efakit {
namespace {

// Relative differences that are the solver's noise, and must not decide an order or a sign. Angles
// converge to about 1e-9, and the variances and loadings of a flat optimum less well.
constexpr double tied_sum = 5e-10;
constexpr double tied_variance = 1e-7;
constexpr double tied_loading = 1e-5;

/// No loading is larger than `bound`.
bool points_down(const Matrix& loadings, Index factor, double bound = infinity) {
  const auto column = map(loadings).col(factor);
  const double sum = column.sum();
  if (std::abs(sum) > tied_sum * bound) return sum < 0;
  const double largest = column.cwiseAbs().maxCoeff();
  if (std::abs(sum) > tied_sum * largest) return sum < 0;
  for (const double loading : column) {
    if (std::abs(loading) > tied_loading * largest) return loading < 0;
  }
  return false;
}

/// Of two factors with the same variance, the one that loads more on the earlier variable leads.
bool loads_earlier(const Matrix& loadings, Index first, Index second) {
  const double noise = tied_loading * map(loadings).col(first).cwiseAbs().maxCoeff();
  for (Index i = 0; i < loadings.rows(); ++i) {
    const double lead = std::abs(loadings(i, first)) - std::abs(loadings(i, second));
    if (std::abs(lead) > noise) return lead > 0;
  }
  return false;
}

void reflect_factor(Rotated& rotated, Index factor) {
  // Subtracting from 0 makes no negative zeros.
  const auto negate = [](auto values) { values = 0.0 - values.array(); };
  for (Matrix* each : {&rotated.loadings, &rotated.structure, &rotated.rotation_matrix}) {
    negate(map(*each).col(factor));
  }
  negate(map(rotated.factor_correlations).col(factor));
  negate(map(rotated.factor_correlations).row(factor));
}

void swap_factors(Rotated& rotated, Index first, Index second) {
  if (first == second) return;
  for (Matrix* each : {&rotated.loadings, &rotated.structure, &rotated.rotation_matrix}) {
    map(*each).col(first).swap(map(*each).col(second));
  }
  auto correlations = map(rotated.factor_correlations);
  correlations.col(first).swap(correlations.col(second));
  correlations.row(first).swap(correlations.row(second));
  std::swap(map(rotated.variance)[first], map(rotated.variance)[second]);
}

/// A selection sort, as ties within a tolerance are no strict weak order.
void sort_from(Index first, Rotated& rotated) {
  const auto keys = map(rotated.variance);
  for (Index place = first; place + 1 < keys.size(); ++place) {
    Index best = place;
    for (Index j = place + 1; j < keys.size(); ++j) {
      const bool is_tied = std::abs(keys[j] - keys[best]) <= tied_variance * std::abs(keys[best]);
      if (is_tied ? loads_earlier(rotated.loadings, j, best) : keys[j] > keys[best]) best = j;
    }
    swap_factors(rotated, place, best);
  }
}

/// The variance may overflow where the loadings do not. This sets it for the loadings over the unit it
/// returns.
double measure_scaled_variance(Rotated& rotated) {
  const double unit = rotation::magnitude(rotated.loadings);
  rotated.variance.resize(static_cast<std::size_t>(rotated.loadings.cols()));
  for (Index j = 0; j < rotated.loadings.cols(); ++j) {
    map(rotated.variance)[j] =
        (map(rotated.loadings).col(j) * (1 / unit)).dot(map(rotated.structure).col(j) * (1 / unit));
  }
  return unit;
}

void unscale_variance(Rotated& rotated, double unit) {
  for (double& variance : rotated.variance) variance = variance * unit * unit;
}

}  // namespace

void orient(Matrix& loadings) {
  for (Index j = 0; j < loadings.cols(); ++j) {
    if (points_down(loadings, j)) map(loadings).col(j) = 0.0 - map(loadings).col(j).array();
  }
}

void rotation::measure_variance(Rotated& rotated) {
  unscale_variance(rotated, measure_scaled_variance(rotated));
}

void rotation::arrange(Rotated& rotated, const Rotation& rotation, const Vector& row_scale) {
  if (!row_scale.empty()) {
    for (Matrix* each : {&rotated.loadings, &rotated.structure})
      map(*each).array().colwise() /= map(row_scale).array();
    arrange(rotated, rotation, {});
    for (Matrix* each : {&rotated.loadings, &rotated.structure})
      map(*each).array().colwise() *= map(row_scale).array();
    return measure_variance(rotated);
  }
  const Index m = rotated.loadings.cols();
  const double unit = measure_scaled_variance(rotated);
  const bool is_targeted = traits_of(rotation.method).has_target();
  if (!is_targeted) sort_from(has_general_factor(rotation, m) ? 1 : 0, rotated);
  for (Index j = 0; j < m; ++j) {
    const bool is_fixed = is_targeted && (map(rotation.target).col(j).array().abs() > 0).any();
    if (!is_fixed && points_down(rotated.loadings, j, 2 * unit)) reflect_factor(rotated, j);
  }
  unscale_variance(rotated, unit);
}

void rotation::align(Rotated& rotated, const Matrix& reference, const Rotation& rotation,
                     const Vector& row_scale) {
  const bool keeps_first = has_general_factor(rotation, reference.cols());
  if (row_scale.empty())
    return rearrange(rotated, best_arrangement(rotated.loadings, reference, keeps_first));
  const auto standardized = [&](const Matrix& loadings) -> MatrixXd {
    return map(loadings).array().colwise() / map(row_scale).array();
  };
  rearrange(rotated, best_arrangement(standardized(rotated.loadings), standardized(reference), keeps_first));
}

}  // namespace efakit
