// Which solver and first start each method gets.
#pragma once

#include <cstdint>
#include <optional>

#include "rotation/problem.hpp"
#include "rotation/solver.hpp"

namespace efakit::rotation {

struct Optimum {
  Solution solution;
  int n_optima = 1;
  /// Whether the factors must stay in this order, with these signs.
  bool is_arranged = false;
};

/// The best optimum from as many starts as the rotation asks for. For promax, that of varimax.
[[nodiscard]] Optimum best_optimum(const Problem& problem, std::uint64_t seed);
/// The same, where the solution from the first start is at hand.
[[nodiscard]] Optimum best_optimum(const Problem& problem, Solution first, std::uint64_t seed);

/// The admissible rotation that best matches `reference`, in the original units, if there is one.
[[nodiscard]] std::optional<MatrixXd> start_near(const Problem& problem, In reference);
/// The optimum reached from there.
[[nodiscard]] Optimum optimum_near(const Problem& problem, In reference);

}  // namespace efakit::rotation
