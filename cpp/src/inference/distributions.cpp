#include "inference/distributions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

#include "efakit/errors.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

// Eigen cuts its series at 2000 terms, which is too few for a shape beyond this.
constexpr double largest_series_shape = 5e4;

/// ln(x^a e^-x / Gamma(a + 1)); for large a by Stirling's series, where the plain terms would cancel.
double log_poisson(double a, double x) {
  if (a < 30) return (a * std::log(x)) - x - Eigen::numext::lgamma(a + 1);
  const double excess = (x - a) / a;
  const double stirling = (1 - ((1 - (2 / (7 * a * a))) / (30 * a * a))) / (12 * a);
  return (a * (std::log1p(excess) - excess)) - (0.5 * std::log(2 * std::numbers::pi * a)) - stirling;
}

/// Q(a, x), the regularised upper incomplete gamma function.
double upper_gamma(double a, double x) {
  if (x <= 0) return 1;
  if (a <= largest_series_shape) return Eigen::numext::igammac(a, x);
  // Temme's (1979) uniform expansion to its first correction; the next is below 1e-10 of the result.
  const double excess = (x - a) / a;
  const double eta = std::copysign(std::sqrt(2 * (excess - std::log1p(excess))), excess);
  const double correction = std::abs(excess) < 1e-3 ? (eta / 12) - (1.0 / 3) : (1 / excess) - (1 / eta);
  const double density = std::exp(-a * eta * eta / 2) / std::sqrt(2 * std::numbers::pi * a);
  return std::max(0.0, (std::erfc(eta * std::sqrt(a / 2)) / 2) + (density * correction));
}

struct Mixture {
  double probability;
  /// Its derivative in the noncentrality.
  double slope;
};

/// P(X <= x) as a Poisson mixture of central distributions, summed outward from the mode with
/// P(a + 1, x) = P(a, x) - x^a e^-x / Gamma(a + 1) (Benton and Krishnamoorthy 2003).
Mixture noncentral_lower_tail(double x, double df, double noncentrality) {
  const double mean = noncentrality / 2;
  const double mode = std::floor(mean);
  const double half = x / 2;
  const double mode_weight = std::exp(log_poisson(mode, mean));
  const double mode_tail = 1 - upper_gamma((df / 2) + mode, half);
  const double mode_term = std::exp(log_poisson((df / 2) + mode, half));
  Mixture sum{0, 0};
  for (const int direction : {1, -1}) {
    double count = mode;
    double weight = mode_weight;
    double tail = mode_tail;
    double term = mode_term;
    while (weight > 1e-17) {
      if (direction > 0 || count < mode) {
        sum.probability += weight * tail;
        sum.slope -= weight * term / 2;
      }
      if (direction > 0) {
        ++count;
        tail -= term;
        term *= half / ((df / 2) + count);
        weight *= mean / count;
      } else {
        term *= ((df / 2) + count) / half;
        tail += term;
        weight *= count / mean;
        --count;
      }
    }
  }
  return sum;
}

}  // namespace

double chi_square_upper_tail(double x, double df) { return upper_gamma(df / 2, x / 2); }

double noncentrality_for(double x, double df, double probability) {
  if (!(1 - chi_square_upper_tail(x, df) > probability)) return 0;
  const double centre = std::max(x - df, 1.0);
  const double spread = std::sqrt(2 * (df + (2 * centre)));
  const double normal = centre - (spread * Eigen::numext::ndtri(probability));
  if (centre > 1e9) return normal;  // its relative error is about 1 / centre
  double low = 0;
  double high = centre + (10 * spread) + 50;
  double guess = std::clamp(normal, centre / 10, high);
  for (int step = 0; step < 100; ++step) {  // Newton's method inside a shrinking bracket
    const Mixture at = noncentral_lower_tail(x, df, guess);
    (at.probability > probability ? low : high) = guess;
    const double next = guess - ((at.probability - probability) / at.slope);
    if (std::abs(next - guess) <= 1e-9 * guess) return next;
    guess = next > low && next < high ? next : (low + high) / 2;
  }
  return guess;
}

void check_level(double level) {
  if (level > 0 && level < 1) return;
  throw InputError(Kind::option, "level must be between 0 and 1, such as 0.95, not " + text(level) + ".");
}

// |R| is a product of independent beta variates, Beta((n - 1 - i) / 2, i / 2) for i from 1 to p - 1.
MeanAndVariance null_log_determinant(double n, int p) {
  const auto trigamma = [](double x) { return Eigen::numext::zeta(2.0, x); };
  const double whole = (n - 1) / 2;
  MeanAndVariance sum{0, 0};
  for (int i = 1; i < p; ++i) {
    const double part = whole - (i / 2.0);
    sum.mean += Eigen::numext::digamma(whole) - Eigen::numext::digamma(part);
    sum.variance += trigamma(part) - trigamma(whole);
  }
  return sum;
}

}  // namespace efakit
