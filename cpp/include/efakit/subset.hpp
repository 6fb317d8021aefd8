// A sample of some of another's variables.
#pragma once

#include <vector>

#include "efakit/matrix.hpp"
#include "efakit/sample.hpp"

namespace efakit {

/// The variables at these positions, in this order, with the sample's options, weights and design. Rows are
/// copied and measured again, so listwise deletion brings back those whose gaps were in other variables,
/// unless `keeps_rows`. A sample without rows gives the block of its matrix.
[[nodiscard]] EFAKIT_API Sample select(const Sample& sample, const std::vector<Index>& variables,
                                       bool keeps_rows = false);

/// The positions of all of `n_variables` but `variables`.
[[nodiscard]] EFAKIT_API std::vector<Index> all_but(const std::vector<Index>& variables, Index n_variables);

}  // namespace efakit
