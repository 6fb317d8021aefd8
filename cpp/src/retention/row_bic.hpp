#pragma once

#include "efakit/retention.hpp"

namespace efakit {

/// minimum_bic for a sample without correlations. There is no saturated model to measure from, so the values
/// are measured from that of no factors. It tries `places_past_least` counts beyond the best.
[[nodiscard]] BicSearch minimum_bic_from_rows(const Sample& sample, std::optional<Index> most_factors,
                                              Index places_past_least, std::uint64_t seed);

}  // namespace efakit
