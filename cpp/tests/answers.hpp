#pragma once

#include <algorithm>
#include <cmath>

#include "efakit/matrix.hpp"
#include "runtime/random.hpp"

/// Answers from 0 to 3, on two factors.
inline efakit::Matrix answers(efakit::Index n, efakit::Index p) {
  efakit::Random random(0, 0);
  const auto bell = [&] { return 2 * (random.uniform() + random.uniform() + random.uniform() - 1.5); };
  efakit::Matrix data(n, p);
  for (efakit::Index i = 0; i < n; ++i) {
    const double even = bell();
    const double odd = bell();
    for (efakit::Index j = 0; j < p; ++j)
      data(i, j) = std::clamp(std::round(1 + (j % 2 == 0 ? even : odd) + bell()), 0.0, 3.0);
  }
  return data;
}

inline bool are_identical(const efakit::Matrix& first, const efakit::Matrix& second) {
  return first.rows() == second.rows() && first.cols() == second.cols() &&
         std::equal(first.data(), first.data() + (first.rows() * first.cols()), second.data());
}
