// Times the ML fit of a correlation matrix without Python, for bench_interfaces.py.
// Usage: efakit_bench N P M, with P * P doubles on the standard input. Prints the best time in seconds.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <iostream>
#include <string>

#include "efakit/execution.hpp"
#include "efakit/fit.hpp"

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

Seconds best_time(const efakit::Matrix& corr, double n_obs, efakit::Index n_factors) {
  efakit::FitOptions options;
  options.n_starts = 1;
  Seconds best = Seconds::max();
  for (const auto end = Clock::now() + Seconds(0.5); Clock::now() < end;) {
    const auto start = Clock::now();
    const efakit::Fit fit = efakit::fit(efakit::Sample::from_matrix(corr, n_obs), n_factors, options);
    best = std::min<Seconds>(best, Clock::now() - start);
  }
  return best;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: efakit_bench N P M < matrix");
  const efakit::Index p = std::stol(argv[2]);
  efakit::Matrix corr(p, p);
  const auto count = static_cast<std::size_t>(p * p);
  if (std::fread(corr.data(), sizeof(double), count, stdin) != count)
    throw std::invalid_argument("short matrix");
  std::cout << best_time(corr, std::stod(argv[1]), std::stol(argv[3])).count() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
