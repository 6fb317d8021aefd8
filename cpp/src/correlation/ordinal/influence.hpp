#pragma once

#include <memory>

#include "correlation/influence.hpp"

namespace efakit {

/// For Spearman, polychoric and mixed samples.
[[nodiscard]] std::unique_ptr<Influences> rank_or_ordinal_influences(const Sample& sample,
                                                                     InfluenceForm form);

}  // namespace efakit
