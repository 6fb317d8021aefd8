// The hull method (Lorenzo-Seva, Timmerman and Kiers 2011).
#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "correlation/inverse.hpp"
#include "extraction/correlations.hpp"
#include "inference/chi_square.hpp"
#include "retention/candidates.hpp"
#include "retention/design_effect.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

struct HullPoint {
  Index n_factors;
  double n_parameters;
  double goodness;
};

double slope(const HullPoint& from, const HullPoint& to) {
  return (to.goodness - from.goodness) / (to.n_parameters - from.n_parameters);
}

/// The points that fit better than every simpler one, and lie above the line between any two others.
std::vector<HullPoint> upper_hull(const std::vector<HullPoint>& points) {
  std::vector<HullPoint> hull;
  for (const HullPoint& point : points) {
    if (!hull.empty() && !(point.goodness > hull.back().goodness)) continue;
    while (hull.size() > 1 && slope(hull[hull.size() - 2], hull.back()) <= slope(hull.back(), point))
      hull.pop_back();
    hull.push_back(point);
  }
  return hull;
}

/// For 0 to `most` factors: the chi-square less its degrees of freedom, or without one the squared residuals.
Vector misfits_of(const Sample& sample, Index most, const std::optional<CorrelationInverse>& inverse) {
  const Index p = sample.n_variables();
  const double n = independent_rows(sample).value_or(0);
  const auto misfit = [&](Index m, double discrepancy) {
    return inverse ? ((n - 1) * discrepancy) - static_cast<double>(degrees_of_freedom(p, m)) : discrepancy;
  };
  const auto squares = [&] {
    return Correlations(sample).squared_norm(VectorXd::Ones(p)) - static_cast<double>(p);
  };
  Vector misfits{misfit(0, inverse ? -inverse->log_determinant : squares())};
  Vector start;
  for (Index m = 1; m <= most; ++m) {
    checkpoint();
    const Fit fit = next_candidate(sample, m, inverse ? Method::ml : Method::uls, start);
    misfits.push_back(misfit(m, fit.extraction.objective));
    start = fit.uniquenesses();
  }
  return misfits;
}

}  // namespace

Hull hull_after(const Sample& sample, Index n_parallel, std::optional<Index> most_factors) {
  const Index p = sample.n_variables();
  const Index wanted = most_factors.value_or(n_parallel + 1);
  const Index most = std::min(wanted, most_candidates(sample));
  const auto inverse = candidate_method(sample) == Method::ml ? try_invert(sample) : std::nullopt;
  const Vector misfits = misfits_of(sample, most, inverse);
  const auto n_pairs = static_cast<double>(degrees_of_freedom(p, 0));

  Hull result{.is_cfi = inverse.has_value()};
  std::vector<HullPoint> points;
  for (Index m = 0; m <= most; ++m) {
    points.push_back({m, n_pairs - static_cast<double>(degrees_of_freedom(p, m)),
                      misfits[0] > 0 ? 1 - (misfits[m] / misfits[0]) : 0});
    result.goodness.push_back(points.back().goodness);
  }
  result.ratios.assign(points.size(), not_a_number);
  // An elbow can be found in any curve, even that of pure noise.
  if (n_parallel == 0) return result;
  // The last model that can be fitted is an elbow on the way to the saturated one, which fits exactly.
  if (most < wanted && points.back().n_parameters < n_pairs) points.push_back({most + 1, n_pairs, 1});

  const std::vector<HullPoint> hull = upper_hull(points);
  result.n_factors = std::min(hull.back().n_factors, most);
  double sharpest = 0;
  for (std::size_t k = 1; k < hull.size() && hull[k].n_factors < points.back().n_factors; ++k) {
    // After the best model the hull is level.
    const double ratio =
        k + 1 < hull.size() ? slope(hull[k - 1], hull[k]) / slope(hull[k], hull[k + 1]) : infinity;
    result.ratios[hull[k].n_factors] = ratio;
    if (ratio > sharpest) result.n_factors = hull[k].n_factors;
    sharpest = std::max(sharpest, ratio);
  }
  return result;
}

Hull hull(const Sample& sample, std::optional<Index> most_factors, std::uint64_t seed) {
  check_most_factors(most_factors);
  const RowsInUse in_use(sample);
  return hull_after(sample, quick_parallel_analysis(sample, seed).n_factors, most_factors);
}

}  // namespace efakit
