#include "runtime/draws.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace efakit {
namespace {

double bell(double x) { return std::exp(-x * x / 2); }

/// Uniform on (0, 1], so that it has a logarithm.
double positive_uniform(Random& random) { return 1 - random.uniform(); }

/// Marsaglia and Tsang (2000): layers of equal area under the bell, the lowest of which includes the tail.
class Ziggurat {
 public:
  Ziggurat() {
    const double tail_area = std::sqrt(std::numbers::pi / 2) * std::erfc(tail_start / std::numbers::sqrt2);
    const double area = (tail_start * bell(tail_start)) + tail_area;
    widths_[0] = area / bell(tail_start);
    widths_[1] = tail_start;
    for (std::size_t i = 2; i < n_layers; ++i) {
      widths_[i] = std::sqrt(-2 * std::log(bell(widths_[i - 1]) + (area / widths_[i - 1])));
    }
    for (std::size_t i = 0; i <= n_layers; ++i) heights_[i] = bell(widths_[i]);
  }

  double draw(Random& random) const {
    for (;;) {
      const std::uint64_t bits = random.bits();
      const std::size_t layer = bits % n_layers;
      const double x = static_cast<double>(static_cast<std::int64_t>(bits) >> 11) * 0x1p-52 * widths_[layer];
      if (std::abs(x) < widths_[layer + 1]) return x;
      if (layer == 0) return std::copysign(draw_tail(random), x);
      if (std::lerp(heights_[layer], heights_[layer + 1], random.uniform()) < bell(x)) return x;
    }
  }

 private:
  static constexpr std::size_t n_layers = 256;
  static constexpr double tail_start = 3.6541528853610088;

  static double draw_tail(Random& random) {
    for (;;) {
      const double excess = -std::log(positive_uniform(random)) / tail_start;
      if (-2 * std::log(positive_uniform(random)) > excess * excess) return tail_start + excess;
    }
  }

  std::array<double, n_layers + 1> widths_{};
  std::array<double, n_layers + 1> heights_{};
};

const Ziggurat& ziggurat() {
  static const Ziggurat tables;
  return tables;
}

/// Marsaglia and Tsang (2000), for a shape of 1 or more.
double draw_gamma(Random& random, double shape) {
  const double d = shape - (1.0 / 3);
  const double c = 1 / std::sqrt(9 * d);
  for (;;) {
    const double z = ziggurat().draw(random);
    const double root = 1 + (c * z);
    if (root <= 0) continue;
    const double v = root * root * root;
    const double u = positive_uniform(random);
    if (u < 1 - (0.0331 * z * z * z * z) || std::log(u) < (z * z / 2) + (d * (1 - v + std::log(v))))
      return d * v;
  }
}

}  // namespace

void draw_normals(Random& random, std::span<double> values) {
  const Ziggurat& tables = ziggurat();
  Random in_registers = random;
  for (double& value : values) value = tables.draw(in_registers);
  random = in_registers;
}

double draw_chi_square(Random& random, double df) {
  if (df >= 2) return 2 * draw_gamma(random, df / 2);
  const double larger = draw_gamma(random, (df / 2) + 1);
  return 2 * larger * std::pow(positive_uniform(random), 2 / df);
}

// A success is a uniform variate under `chance`. The middle one of n has a beta distribution, and settles
// half of them at once (Devroye 1986). A few are quicker drawn one by one.
std::int64_t draw_binomial(Random& random, std::int64_t n_trials, double chance) {
  std::int64_t successes = 0;
  while (n_trials > 32) {
    const std::int64_t rank = (n_trials + 1) / 2;
    const double below = draw_gamma(random, static_cast<double>(rank));
    const double middle = below / (below + draw_gamma(random, static_cast<double>(n_trials + 1 - rank)));
    if (middle <= chance) {
      successes += rank;
      n_trials -= rank;
      chance = (chance - middle) / (1 - middle);
    } else {
      n_trials = rank - 1;
      chance /= middle;
    }
  }
  for (; n_trials > 0; --n_trials) successes += random.uniform() < chance ? 1 : 0;
  return successes;
}

}  // namespace efakit
