#pragma once

#include "efakit/fit.hpp"
#include "extraction/incomplete/descent.hpp"

namespace efakit {

/// The first components of the rows with their gaps at the means, each variable scaled to variance 1.
[[nodiscard]] RowModel start_from_filled_rows(const ObservedValues& observed, Index n_factors);

struct BestRowOptimum : RowOptimum {
  int n_optima = 1;
};

/// Descends from `start`, and then from as many further starts as the options ask for.
[[nodiscard]] BestRowOptimum search_on_rows(const ObservedValues& observed, const RowBounds& rule,
                                            RowModel start, const FitOptions& options);

}  // namespace efakit
