// The influences of rows with gaps on Pearson's correlations, under each policy for the gaps.
#pragma once

#include <memory>

#include "correlation/influence.hpp"

namespace efakit {

[[nodiscard]] std::unique_ptr<Influences> pairwise_influences(const Sample& sample);
[[nodiscard]] std::unique_ptr<Influences> mean_filled_influences(const Sample& sample);
[[nodiscard]] std::unique_ptr<Influences> fiml_influences(const Sample& sample);

}  // namespace efakit
