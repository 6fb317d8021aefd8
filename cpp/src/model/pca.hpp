#pragma once

#include <optional>

#include "efakit/pca.hpp"

namespace efakit {

/// pca() for a number of components, or for all.
[[nodiscard]] Pca components_of(const Sample& sample, std::optional<Index> n_components, bool standardize);

}  // namespace efakit
