// Solutions of different numbers of factors, side by side.
#pragma once

#include <optional>
#include <vector>

#include "efakit/fit.hpp"
#include "efakit/statistics.hpp"

namespace efakit {

/// The factor that has the fewest items by scale_keys, and among those the least variance.
struct WeakestFactor {
  Index factor = 0;
  Index n_items = 0;
  /// The size of its largest standardised loading, and its share of the variables' variance.
  double largest_loading = 0;
  double proportion = 0;
};

struct Compared {
  Index n_factors = 0;
  /// Empty if so many factors cannot be fitted. `reason` then says why, and the other members mean nothing.
  std::optional<Fit> fit;
  std::optional<Finding> reason;
  Statistics statistics;
  WeakestFactor weakest;
};

/// What fit() gives for each count. Throws InputError only for options that no count could use.
[[nodiscard]] EFAKIT_API std::vector<Compared> compare(const Sample& sample, const std::vector<Index>& counts,
                                                       const FitOptions& options = {});

}  // namespace efakit
