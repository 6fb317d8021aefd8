#pragma once

#include <vector>

#include "correlation/sparse/rows.hpp"
#include "extraction/criterion.hpp"

namespace efakit {

/// Up to `count` variables whose residuals from the model may be nearly those of another, best first. The
/// likelihood can gain more from a factor for such a pair than its eigenvalue shows.
[[nodiscard]] std::vector<Index> likely_twins(const SparseRows& rows, const Parameters& model, Index count);

}  // namespace efakit
