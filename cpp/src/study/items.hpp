// Which data Pearson correlations misrepresent.
#pragma once

#include "efakit/sample.hpp"

namespace efakit {

/// Whether the sample has Pearson correlations of items that are binary, short or very skewed. These group by
/// how often they are endorsed, which looks like factors (McDonald and Ahlawat 1974).
[[nodiscard]] bool has_coarse_items(const Sample& sample);

/// The same rows under correlations that skewness does not distort: mixed ones if most columns are items,
/// and otherwise Spearman's. A sample that has such correlations, or no rows, is returned as it is.
[[nodiscard]] Sample free_of_margins(const Sample& sample);

}  // namespace efakit
