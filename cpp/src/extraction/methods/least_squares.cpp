// Least squares with a diagonal K: ULS for K = I, and ULS of the covariances for K = diag(variances).
#include <cmath>
#include <optional>
#include <utility>

#include "extraction/iterative.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message too_far_apart(
    "deviations_too_far_apart", Kind::scale,
    "The standard deviations of {columns} differ by a factor of {ratio}, and least squares on covariances "
    "cannot resolve more than {limit}. Use standardize=True, rescale the variables, or use method 'ml', "
    "which "
    "does not depend on units.",
    "{columns} 的标准差相差 {ratio} 倍，而基于协方差的最小二乘法最多只能分辨 {limit} 倍。"
    "请使用 standardize=True、调整变量的单位，或改用不受单位影响的 'ml' 方法。");

/// Least squares weighs a covariance by the product of two variances, so deviations a thousand times
/// apart leave only four digits of the objective to the smaller variables.
double checked_smallest_unit(const VectorXd& units) {
  constexpr double limit = 1000;
  Index smallest = 0;
  Index largest = 0;
  const double ratio = units.maxCoeff(&largest) / units.minCoeff(&smallest);
  if (ratio > limit)
    throw InputError(too_far_apart({{"ratio", ratio}, {"limit", limit}}, {largest, smallest}));
  return units[smallest];
}

}  // namespace

Criterion least_squares(const Correlations& correlations, VectorXd weights) {
  const double total = correlations.squared_norm(weights);
  return {correlations,
          {.formula = Formula::least_squares, .constant = total, .weights = std::move(weights)}};
}

Extraction extract_least_squares(const Task& task) {
  const double smallest = checked_smallest_unit(task.units);
  const Correlations correlations(task.sample);
  const Criterion criterion = least_squares(correlations, (task.units / smallest).cwiseAbs2());
  Extraction result =
      minimize_criterion(task, criterion, starts_from_inverse(task) ? try_invert(task.sample) : std::nullopt);
  result.objective *=
      least_squares_unit * std::pow(smallest, 4);  // tr((S - Sigma)^2), in the solution's units
  return result;
}

}  // namespace efakit
