#pragma once

#include <cstdint>
#include <vector>

#include "efakit/sample.hpp"

namespace efakit {

/// For each fold, how many of each row's observations it holds. There are fewer folds if there are fewer
/// units to deal out. The sample holds its rows.
///
/// A cluster stays whole. So do identical rows of measurements, which do not coincide by chance: a model
/// would be tested on what it was fitted to. Items' answers do, so the observations of a row are dealt
/// singly.
[[nodiscard]] std::vector<Vector> deal_folds(const Sample& sample, Index n_folds, std::uint64_t seed);

}  // namespace efakit
