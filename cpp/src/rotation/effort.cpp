#include "rotation/effort.hpp"

#include <algorithm>

#include "linalg/products.hpp"
#include "rotation/traits.hpp"

namespace efakit::rotation {
namespace {

/// A marker's main loading is at least twice any other. The structure is clear if every factor has
/// three markers, and the markers carry most of the weight that a quartic criterion gives the rows.
bool is_clear(const MatrixXd& loadings) {
  constexpr int least_markers = 3;
  constexpr double least_share = 0.85;
  Eigen::ArrayXi markers = Eigen::ArrayXi::Zero(loadings.cols());
  double total = 0;
  double marked = 0;
  for (const auto row : loadings.rowwise()) {
    Index main = 0;
    const double largest = row.cwiseAbs().maxCoeff(&main);
    const double weight = row.squaredNorm() * row.squaredNorm();
    total += weight;
    if ((row.array().abs() > largest / 2).count() == 1) {
      ++markers[main];
      marked += weight;
    }
  }
  return markers.minCoeff() >= least_markers && marked >= least_share * total;
}

bool is_certainly_best(const Problem& problem) {
  const Index m = problem.loadings().cols();
  const Traits& traits = problem.traits();
  if (traits.is_orthomax()) return m <= 2;
  // A complete orthogonal target is Procrustes' problem.
  if (traits.has_target()) return !traits.is_oblique && map(problem.rotation().target).allFinite();
  return m == 1;
}

Effort usual_effort(const Problem& problem, const Solution& first) {
  const Traits& traits = problem.traits();
  if (traits.if_clear == traits.if_unclear) return traits.if_clear;
  // A positive gamma rewards correlated factors, which gives even a clear structure other optima.
  const bool is_irregular = !first.converged || (traits.parameter == "gamma" && problem.rotation().gamma > 0);
  return is_irregular || !is_clear(multiply(problem.loadings(), first.transformation)) ? traits.if_unclear
                                                                                       : traits.if_clear;
}

}  // namespace

Effort effort_after(const Problem& problem, const Solution& first) {
  const int n_starts = problem.rotation().n_starts;
  if (n_starts != automatic) return {.least = n_starts, .most = n_starts};
  if (problem.rules().has_single_start || is_certainly_best(problem)) return {};
  Effort effort = usual_effort(problem, first);
  // A step costs in proportion to p m^2, and the budget limits that sum over the starts.
  constexpr Index budget = 10'000'000;
  const Index affordable =
      std::max<Index>(budget / (problem.loadings().size() * first.transformation.cols()), 10);
  effort.most = static_cast<int>(std::min<Index>(effort.most, affordable));
  return effort;
}

}  // namespace efakit::rotation
