#pragma once

#include <memory>
#include <vector>

#include "extraction/bounds.hpp"
#include "extraction/criterion.hpp"

namespace efakit {

struct Stopping {
  double tolerance;
  int max_iterations;
};

/// Where a descent ended.
struct Optimum {
  Parameters point;
  double value = 0;
  double rounding = 0;
  /// The largest element of the projected gradient, each over its variable's weight K_ii.
  double gradient_norm = 0;
  int n_iterations = 0;
  bool converged = false;
};

/// Minima whose values differ by less than this are one: at n = 10^6 it is a chi-square of 0.001.
inline constexpr double same_value = 1e-9;

template <class Real>
class Descent;

/// Takes one problem down to a minimum. Small buffers are kept from one problem to the next.
class Minimizer {
 public:
  Minimizer();
  Minimizer(const Minimizer&) = delete;
  Minimizer& operator=(const Minimizer&) = delete;
  ~Minimizer();

  [[nodiscard]] Optimum minimize(const Criterion& criterion, Bounds& bounds, Parameters start,
                                 const Stopping& stopping);

 private:
  std::unique_ptr<Descent<double>> descent_;
};

}  // namespace efakit
