#pragma once

#include <cstdint>

#include "extraction/minimizer.hpp"

namespace efakit {

struct SearchOptions {
  Stopping stopping;
  int n_starts;
  std::uint64_t seed;
  /// Whether to descend too from where the textbook iteration leads, if that may be elsewhere. Automatic
  /// starts are then made only if that iteration is too slow to follow.
  bool follows_textbook = false;
};

struct BestOptimum : Optimum {
  int n_optima = 1;
};

/// Descends from `start`, and from further starts where they are asked for or the first optimum is
/// suspect. The loadings come back in canonical form.
[[nodiscard]] BestOptimum find_optimum(Minimizer& minimizer, const Criterion& criterion, Bounds& bounds,
                                       Parameters start, const SearchOptions& options);

}  // namespace efakit
