#include "rotation/effort.hpp"

#include <algorithm>

#include "kernels/blocks.hpp"
#include "linalg/products.hpp"
#include "rotation/traits.hpp"

namespace efakit::rotation {
namespace {

/// A marker's main loading is at least twice any other. The structure is clear if every factor has
/// three markers, and the markers carry most of the weight that a quartic criterion gives the rows.
bool is_clear(const MatrixXd& loadings) {
  using namespace lanewise;
  constexpr int least_markers = 3;
  constexpr double least_share = 0.85;
  // Each marker's main loading, and infinity for the other rows.
  VectorXd mains(loadings.rows());
  Totals<double> surplus;
  const Block<double> values = block_of(loadings);
  for_each_row<double>(values.rows, [&, marks = block_of(mains)](auto row) {
    using Value = typename decltype(row)::Value;
    Value main = 0;
    Value second = 0;
    Value squares = 0;
    for (Index j = 0; j < values.cols; ++j) {
      const Value size = abs(row(values, j));
      second = max(second, min(main, size));
      main = max(main, size);
      squares += size * size;
    }
    const auto is_marker = main > 0 && second <= main / 2;
    row.set(marks, 0, select(is_marker, main, infinity));
    row.of(surplus) += squares * squares * select(is_marker, 1 - least_share, -least_share);
  });
  if (surplus.total() < 0) return false;
  for (Index j = 0; j < values.cols; ++j) {
    Totals<double> markers;
    for_each_row<double>(values.rows, [&, marks = block_of(mains)](auto row) {
      row.of(markers) += select(abs(row(values, j)) >= row(marks), 1, 0);
    });
    if (markers.total() < least_markers) return false;
  }
  return true;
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
  const bool is_irregular =
      !first.converged() || (traits.parameter == "gamma" && problem.rotation().gamma > 0);
  return is_irregular || !is_clear(multiply(problem.loadings(), first.transformation)) ? traits.if_unclear
                                                                                       : traits.if_clear;
}

}  // namespace

bool makes_one_start(const Problem& problem) {
  const int n_starts = problem.rotation().n_starts;
  return n_starts == automatic ? problem.rules().has_single_start || is_certainly_best(problem)
                               : n_starts == 1;
}

Effort effort_after(const Problem& problem, const Solution& first) {
  if (makes_one_start(problem)) return {};
  if (const int n_starts = problem.rotation().n_starts; n_starts != automatic)
    return {.least = n_starts, .most = n_starts};
  Effort effort = usual_effort(problem, first);
  // A step costs in proportion to p m^2, and the budget limits that sum over the starts. It may be overdrawn
  // for up to ten starts.
  constexpr Index budget = 10'000'000;
  const Index affordable = budget / (problem.loadings().size() * first.transformation.cols());
  effort.most = static_cast<int>(std::min<Index>(effort.most, std::max<Index>(affordable, 10)));
  return effort;
}

}  // namespace efakit::rotation
