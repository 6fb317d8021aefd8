#pragma once

#include <optional>
#include <vector>

#include "efakit/subscales.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// The given one, or the default. Throws InputError unless it is from 0 to 1.
[[nodiscard]] double least_loading(std::optional<double> given, bool has_general);

/// scale_keys for a standardised pattern.
[[nodiscard]] std::vector<ScaleKey> keys_of_pattern(const MatrixXd& pattern, bool has_general, double least);

/// The places of the key's reversed items among its items.
[[nodiscard]] std::vector<Index> reversed_places(const ScaleKey& key);

}  // namespace efakit
