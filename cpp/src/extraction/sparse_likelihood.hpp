#pragma once

#include <optional>

#include "extraction/methods.hpp"

namespace efakit {

/// Maximum likelihood of a large sparse sample, in a fraction of the products that the Minimizer would make.
/// Empty for any other task, and if R has too low a rank.
[[nodiscard]] std::optional<Extraction> extract_in_subspace(const Task& task);

}  // namespace efakit
