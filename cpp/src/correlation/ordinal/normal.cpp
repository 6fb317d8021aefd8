#include "correlation/ordinal/normal.hpp"

#include <cmath>
#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

namespace efakit {
namespace {

using std::numbers::inv_pi;
using std::numbers::inv_sqrtpi;
using std::numbers::sqrt2;

constexpr double far_tail = 7;

double upper_tail(double z) { return std::erfc(z / sqrt2) / 2; }

/// K in Laplace's continued fraction for the Mills ratio: 1 / (z + K), K = 1 / (z + 2 / (z + 3 / ...)).
double laplace_remainder(double z) {
  double remainder = 0;
  for (int level = 5 + static_cast<int>(100 / z); level > 0; --level) remainder = level / (z + remainder);
  return remainder;
}

/// exp(x) E_3/2(x), with E_n the exponential integral. It is 2 (1 - z mills_ratio(z)) at z^2 = 2 x.
double scaled_exponential_integral(double x) {
  const double z = std::sqrt(2 * x);
  if (z < far_tail) return 2 * (1 - (z * mills_ratio(z)));
  const double remainder = laplace_remainder(z);
  return 2 * remainder / (z + remainder);
}

/// exp(x) times the integral of exp(-x / u^2 - b u^2) / (1 + t^2 u^2) over 0 < u < 1, for t^2 < 1.
/// Each power u^2j of the smooth factor's series gives E_(j + 3/2)(x) / 2, and n E_(n + 1) = exp(-x) - x E_n.
double discordance_integral(double x, double b, double t_squared) {
  double moment = scaled_exponential_integral(x);
  double exponential_term = 1;
  double coefficient = 1;
  double sum = moment;
  for (int j = 1; std::abs(coefficient) + std::abs(exponential_term) > 1e-16; ++j) {
    moment = (1 - (x * moment)) * (1 / (j + 0.5));
    exponential_term *= -b / j;
    coefficient = exponential_term - (t_squared * coefficient);
    sum += coefficient * moment;
  }
  return sum / 2;
}

}  // namespace

double normal_density(double z) { return std::exp(-z * z / 2) * (inv_sqrtpi / sqrt2); }

double normal_interval(double lower, double upper) {
  return lower > -upper ? upper_tail(lower) - upper_tail(upper) : upper_tail(-upper) - upper_tail(-lower);
}

double normal_quantile(double probability) { return Eigen::numext::ndtri(probability); }

double mills_ratio(double z) {
  return z < far_tail ? upper_tail(z) / normal_density(z) : 1 / (z + laplace_remainder(z));
}

// The discordance is the integral of the density from rho to 1, taken in t = sqrt((1 - r) / (1 + r)).
BivariatePoint bivariate_point(double h, double k, double rho) {
  const double apart = (h - k) * (h - k) / (4 * (1 - rho));
  const double along = (h + k) * (h + k) / (4 * (1 + rho));
  const double t_squared = (1 - rho) / (1 + rho);
  const double residual_variance = (1 - rho) * (1 + rho);
  const double b = along * (1 - rho) / 2;
  const double integral = discordance_integral(apart * (1 + rho) / 2, b, t_squared);
  const double density = inv_pi / (2 * std::sqrt(residual_variance));
  return {.exponent = -apart - along,
          .discordance = inv_pi * std::sqrt(t_squared) * std::exp(b) * integral,
          .density = density,
          .density_slope = density * ((rho / residual_variance) - (apart / (1 - rho)) + (along / (1 + rho)))};
}

}  // namespace efakit
