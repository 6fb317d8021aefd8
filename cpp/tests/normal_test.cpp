#include "correlation/ordinal/normal.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "inference/distributions.hpp"
#include "linalg/dense.hpp"
#include "runtime/draws.hpp"

namespace efakit {
namespace {

doctest::Approx close_to(double value, double tolerance) {
  return doctest::Approx(value).epsilon(tolerance).scale(0);
}

/// Pearson's test that `uniforms` fall evenly into 200 bins.
double p_value_of(const std::vector<double>& uniforms) {
  constexpr Index n_bins = 200;
  ArrayXd counts = ArrayXd::Zero(n_bins);
  for (const double u : uniforms) ++counts[std::min(static_cast<Index>(u * n_bins), n_bins - 1)];
  return chi_square_upper_tail((counts - counts.mean()).square().sum() / counts.mean(), n_bins - 1);
}

TEST_CASE("the quantile inverts the distribution function, and the Mills ratio continues into the tail") {
  for (const double z : {0.1, 1.0, 6.9, 7.1, 12.0, 30.0}) {
    CHECK(normal_quantile(normal_interval(-infinity, -z)) == close_to(-z, 1e-13));
    CHECK(mills_ratio(z) == close_to(normal_interval(z, infinity) / normal_density(z), 1e-12));
  }
}

TEST_CASE("the discordance at the origin is Sheppard's") {
  for (const double rho : {0.1, 0.5, 0.9, 1 - 1e-10}) {
    CHECK(bivariate_point(0, 0, rho).discordance == close_to(std::acos(rho) / (2 * std::numbers::pi), 1e-13));
  }
}

TEST_CASE("the density and its slope are derivatives by rho, also where they underflow") {
  for (const double rho : {0.15, 0.6, 0.95, 0.9999}) {
    for (const double h : {-4.0, -0.3, 0.7, 3.0}) {
      const BivariatePoint point = bivariate_point(h, 0.7, rho);
      const double step = 1e-4 * (1 - rho) / (1 - point.exponent);
      const BivariatePoint above = bivariate_point(h, 0.7, rho + step);
      const BivariatePoint below = bivariate_point(h, 0.7, rho - step);
      const double up = std::exp(above.exponent - point.exponent) / (2 * step);
      const double down = std::exp(below.exponent - point.exponent) / (2 * step);
      // Near 1, rho + step is itself rounded.
      const double tolerance = 1e-7 + (epsilon / step);
      CHECK((down * below.discordance) - (up * above.discordance) == close_to(point.density, tolerance));
      CHECK((up * above.density) - (down * below.density) == close_to(point.density_slope, 10 * tolerance));
    }
  }
}

TEST_CASE("normal draws have the normal distribution, tails included") {
  Random random(1);
  std::vector<double> values(1'000'000);
  draw_normals(random, values);
  const auto far =
      static_cast<double>(std::ranges::count_if(values, [](double z) { return std::abs(z) > 3.8; }));
  const double expected = 2e6 * normal_interval(3.8, infinity);
  CHECK(std::abs(far - expected) < 4 * std::sqrt(expected));
  for (double& value : values) value = normal_interval(-infinity, value);
  CHECK(p_value_of(values) > 1e-3);
}

TEST_CASE("chi-square draws have the chi-square distribution") {
  Random random(2);
  for (const double df : {1.0, 2.0, 7.5, 999.0}) {
    std::vector<double> values(50'000);
    for (double& value : values) value = chi_square_upper_tail(draw_chi_square(random, df), df);
    CHECK(p_value_of(values) > 1e-3);
  }
}

}  // namespace
}  // namespace efakit
