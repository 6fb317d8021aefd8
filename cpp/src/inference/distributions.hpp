#pragma once

namespace efakit {

/// P(X > x) for X chi-square with `df` degrees of freedom.
[[nodiscard]] double chi_square_upper_tail(double x, double df);

/// The noncentrality at which P(X <= x) = probability, or 0 if even 0 gives less.
[[nodiscard]] double noncentrality_for(double x, double df, double probability);

/// Throws InputError unless an interval can have this level.
void check_level(double level);

struct MeanAndVariance {
  double mean;
  double variance;
};

/// Of -ln|R| for n > p rows of p independent normal variables.
[[nodiscard]] MeanAndVariance null_log_determinant(double n, int p);

}  // namespace efakit
