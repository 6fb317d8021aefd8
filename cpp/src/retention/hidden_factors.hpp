// Factors that correlate strongly share one large eigenvalue, and leave the rest too small for parallel
// analysis of components to see (Crawford et al. 2010). The fit of the models shows them.
#pragma once

#include <cstdint>
#include <optional>

#include "efakit/sample.hpp"

namespace efakit {

struct BetterCount {
  Index n_factors = 0;
  double rmsea_before = 0;
  double rmsea = 0;
};

/// A larger number of factors that plainly fits, if `n_factors` plainly does not. The misfit must end
/// abruptly there: where each factor only takes a little more of it, as in most real data, there is none.
[[nodiscard]] std::optional<BetterCount> better_count(const Sample& sample, Index n_factors,
                                                      std::uint64_t seed);

/// Whether the eigenvalues alone mark an end after so many factors.
[[nodiscard]] bool shows_factors(const Sample& sample, Index n_factors);

}  // namespace efakit
