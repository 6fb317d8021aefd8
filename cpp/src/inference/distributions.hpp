#pragma once

namespace efakit {

/// P(X > x) for X chi-square with `df` degrees of freedom.
[[nodiscard]] double chi_square_upper_tail(double x, double df);

/// The noncentrality at which P(X <= x) = probability, or 0 if even 0 gives less.
[[nodiscard]] double noncentrality_for(double x, double df, double probability);

}  // namespace efakit
