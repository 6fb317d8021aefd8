#pragma once

#include <algorithm>
#include <cmath>

namespace efakit {

/// The derivatives of a log-likelihood by rho, or any common positive multiple of them.
struct Slopes {
  double first = 0;
  double second = 0;
};

/// The correlation at which `slopes_at(rho).first` falls through zero, or -1 or 1 if it never does.
/// Newton steps, with bisection where they leave the bracket or stop shrinking.
template <class Function>
double maximize_over_correlation(const Function& slopes_at, double start) {
  // Convergence is quadratic, so a step of this size leaves an error of about its square.
  constexpr double last_step = 1e-6;
  constexpr double resolution = 1e-12;
  double lower = -1;
  double upper = 1;
  double rho = std::isfinite(start) ? std::clamp(start, -0.95, 0.95) : 0;
  double step = 2;
  double step_before = 2;
  while (upper - lower > resolution) {
    const Slopes slopes = slopes_at(rho);
    const double newton = -slopes.first / slopes.second;
    const bool concave = slopes.second < 0;
    if (concave && std::abs(newton) < last_step * (1 - (rho * rho))) return rho + newton;
    // A slope underflows to zero only on the plateau next to a perfect correlation.
    const bool rising = slopes.first == 0 ? rho > 0 : slopes.first > 0;
    (rising ? lower : upper) = rho;
    const bool trusted = concave && lower < rho + newton && rho + newton < upper &&
                         2 * std::abs(newton) < std::abs(step_before);
    step_before = step;
    step = trusted ? newton : ((lower + upper) / 2) - rho;
    rho += step;
  }
  if (lower == -1) return -1;
  return upper == 1 ? 1 : rho;
}

}  // namespace efakit
