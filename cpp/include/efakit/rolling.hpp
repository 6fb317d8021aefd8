// Fits of a window that moves down the rows, whose factors keep their order and signs.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "efakit/batch.hpp"

namespace efakit {

struct WindowOptions {
  /// Window i has this many rows, from row i * step.
  Index window = 0;
  Index step = 1;
  /// In rows: the age at which a row's sampling weight is half that of the window's last.
  std::optional<double> halflife;
  /// How many values a variable needs in a window, under a policy that admits gaps. Unset: half of its rows.
  std::optional<Index> min_obs;
};

/// The input of fit_rolling(). It views `data`. Weights, clusters and the like are for all its rows.
class Windows {
 public:
  EFAKIT_API Windows(DataView data, const WindowOptions& options, SampleOptions sample_options = {});

  [[nodiscard]] EFAKIT_API const WindowOptions& options() const;
  [[nodiscard]] const Samples& samples() const { return samples_; }
  /// The columns that vary in a window and have enough values there. Under Missing::raise that is all values,
  /// but for rows that are wholly empty. Under Missing::listwise the first and last values must span it too.
  [[nodiscard]] EFAKIT_API std::vector<Index> variables(Index item) const;

 private:
  class Series;
  std::shared_ptr<const Series> series_;
  Samples samples_;
};

/// Each window's extraction starts from its neighbour's, and its rotation from the one before. Every so often
/// a window is fitted afresh, and the better optimum is followed from there in both directions.
[[nodiscard]] EFAKIT_API Fits fit_rolling(const Windows& windows, const FactorCount& n_factors,
                                          const FitOptions& options = {});

}  // namespace efakit
