#pragma once

#include <optional>
#include <span>
#include <vector>

#include "efakit/fit.hpp"

namespace efakit {

/// Whether extract_together() can answer for any sample of this size, under settled options.
[[nodiscard]] bool gains_together(Index n_variables, Index n_factors, const FitOptions& options);

/// What extract() gives, but for rounding, for the samples that need no search, fallback or refusal. The
/// others are left empty, as is a null sample. It throws no InputError.
[[nodiscard]] std::vector<std::optional<Extraction>> extract_together(std::span<const Sample* const> samples,
                                                                      Index n_factors,
                                                                      const FitOptions& options);

}  // namespace efakit
