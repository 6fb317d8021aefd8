#include "runtime/draws.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <cstdint>

namespace efakit {

TEST_CASE("binomial draws have the binomial's mean, variance and skew") {
  constexpr int n_draws = 40000;
  Random random(1);
  for (const std::int64_t n_trials :
       {std::int64_t{7}, std::int64_t{33}, std::int64_t{500}, std::int64_t{1} << 45}) {
    for (const double chance : {0.1, 0.5, 0.97}) {
      const double mean = static_cast<double>(n_trials) * chance;
      const double deviation = std::sqrt(mean * (1 - chance));
      std::array<double, 3> moments{};
      for (int i = 0; i < n_draws; ++i) {
        const double z = (static_cast<double>(draw_binomial(random, n_trials, chance)) - mean) / deviation;
        for (int k = 0; k < 3; ++k) moments[k] += std::pow(z, k + 1) / n_draws;
      }
      // Four standard errors for the most skewed of them.
      CHECK(std::abs(moments[0]) < 0.02);
      CHECK(std::abs(moments[1] - 1) < 0.05);
      CHECK(std::abs(moments[2] - ((1 - (2 * chance)) / deviation)) < 0.2);
    }
  }
  CHECK(draw_binomial(random, 1000, 0) == 0);
  CHECK(draw_binomial(random, 1000, 1) == 1000);
}

}  // namespace efakit
