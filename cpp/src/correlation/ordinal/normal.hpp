// The standard normal distribution in one and two dimensions, with relative accuracy far into the tails.
#pragma once

namespace efakit {

[[nodiscard]] double normal_density(double z);
/// P(lower < Z < upper). Either limit may be infinite.
[[nodiscard]] double normal_interval(double lower, double upper);
[[nodiscard]] double normal_quantile(double probability);
/// P(Z > z) / density(z), for z >= 0.
[[nodiscard]] double mills_ratio(double z);

/// A point (h, k) of the bivariate normal distribution. Multiply the last three members by exp(exponent),
/// which may underflow where their ratios do not.
struct BivariatePoint {
  double exponent;
  /// P(X < min(h, k), Y > max(h, k)): what the distribution function lacks of its value at rho = 1.
  double discordance;
  /// Also the derivative of the distribution function by rho (Plackett 1954).
  double density;
  /// The derivative of the density by rho.
  double density_slope;
};

/// For finite h and k and 0 < rho < 1. The cost grows like 1 / rho.
[[nodiscard]] BivariatePoint bivariate_point(double h, double k, double rho);

}  // namespace efakit
