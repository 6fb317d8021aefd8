#pragma once

#include <cstdint>

#include "extraction/minimizer.hpp"

namespace efakit {

struct SearchOptions {
  Stopping stopping;
  int n_starts;
  std::uint64_t seed;
};

struct BestOptimum : Optimum {
  int n_optima = 1;
};

/// Descends from `start`, and from further starts where they are asked for or the first optimum is
/// suspect. The loadings come back in canonical form.
[[nodiscard]] BestOptimum find_optimum(Minimizer& minimizer, const Criterion& criterion, Parameters start,
                                       const SearchOptions& options);

}  // namespace efakit
