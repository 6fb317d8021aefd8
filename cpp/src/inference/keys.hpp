// The directions in which items count toward their sum.
#pragma once

#include <vector>

#include "efakit/sample.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// 1 for each item, or -1 if it is in `reversed`.
[[nodiscard]] VectorXd keys_of(Index n_items, const std::vector<Index>& reversed);

/// The keyed items that load clearly against the majority on a factor that they share.
[[nodiscard]] std::vector<Index> opposed_items(const VectorXd& keyed_loadings);

/// The variance of the weighted sum of the standardised items. Throws InputError unless it is positive.
[[nodiscard]] double variance_of_sum(const Sample& sample, const VectorXd& weights);

}  // namespace efakit
