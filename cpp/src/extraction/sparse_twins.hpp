#pragma once

#include <vector>

#include "correlation/sparse/rows.hpp"
#include "extraction/criterion.hpp"

namespace efakit {

/// Up to `count` unlike variables whose residuals from the model are nearly those of others, best first. The
/// likelihood can gain more from a factor for such a group than its eigenvalue shows.
[[nodiscard]] std::vector<Index> likely_twins(const SparseRows& rows, const Parameters& model, Index count);

}  // namespace efakit
