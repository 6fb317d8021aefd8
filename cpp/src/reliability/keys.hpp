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

/// That there are such items, if there are.
[[nodiscard]] Findings opposed_findings(const std::vector<Index>& opposed);

/// The items' standard deviations, up to a common factor. Latent and rank correlations do not go with them.
[[nodiscard]] VectorXd item_scales(const Sample& sample);

/// Of each standardised item with their weighted sum. Wide data are read through their rows.
[[nodiscard]] VectorXd covariances_with_sum(const Sample& sample, const VectorXd& weights);

/// The variance of that sum. Throws InputError unless it is positive.
[[nodiscard]] double variance_of_sum(const Sample& sample, const VectorXd& weights);

}  // namespace efakit
