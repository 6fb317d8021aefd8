// Maximum likelihood for many variables: a descent and a search over the factor scores, whose steps cost a
// fraction of the Minimizer's. The Minimizer then checks the end, and finishes it if need be.
#pragma once

#include <optional>

#include "extraction/large/root.hpp"
#include "extraction/search.hpp"

namespace efakit::large {

/// Whether a problem of this size gains by it.
[[nodiscard]] bool suits(Index n_variables, Index n_factors);

/// As efakit::find_optimum(), but `start` may be empty. Returns nothing where single precision or the form
/// itself does not serve: for uniquenesses near 0, a factor that fades away, or hardly more rows than
/// factors.
[[nodiscard]] std::optional<BestOptimum> find_optimum(Minimizer& minimizer, const Criterion& criterion,
                                                      Bounds& bounds, Root root, Index n_factors,
                                                      const std::optional<Parameters>& start,
                                                      const SearchOptions& options);

}  // namespace efakit::large
