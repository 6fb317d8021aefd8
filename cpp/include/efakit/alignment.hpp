// The order and signs of a fit's factors are a convention. These change them, and nothing else.
#pragma once

#include <string_view>
#include <vector>

#include "efakit/fit.hpp"
#include "efakit/uncertainty.hpp"

namespace efakit {

/// One factor in its new place.
struct Placement {
  /// Where it stood before.
  Index factor = 0;
  bool is_flipped = false;
  /// The reference's factor that it was matched with, or -1.
  Index match = -1;
};

/// Every factor once, in the new order.
using Arrangement = std::vector<Placement>;

/// Loadings to align with. They may have any number of factors.
struct Reference {
  /// A row for each variable of the fit that is aligned, with NaN where the reference has no loading.
  Matrix loadings;
  /// False: they are in the units of the fit that is aligned.
  bool is_standardized = false;
};

[[nodiscard]] EFAKIT_API Reference reference_of(const Fit& fit);

/// The arrangement with the largest sum of congruences with `reference`, on the standardised variables that
/// the two share. Matched factors take the reference's order, and any others follow as they were. A
/// bifactor's general factor stays first.
[[nodiscard]] EFAKIT_API Arrangement alignment(const Fit& fit, const Reference& reference);

/// The same solution with its factors reordered and flipped. A target moves with them.
[[nodiscard]] EFAKIT_API Fit rearrange(const Fit& fit, const Arrangement& arrangement);
[[nodiscard]] EFAKIT_API StandardErrors rearrange(const StandardErrors& errors,
                                                  const Arrangement& arrangement);

[[nodiscard]] EFAKIT_API Fit align(const Fit& fit, const Reference& reference);
/// For a reference with the same variables in the same order.
[[nodiscard]] EFAKIT_API Fit align(const Fit& fit, const Fit& reference);
[[nodiscard]] EFAKIT_API Fit flip(const Fit& fit, Index factor);

/// FitOptions::start from the uniquenesses of a fit of partly other variables, with NaN for those it lacks.
[[nodiscard]] EFAKIT_API Vector completed_start(Vector uniquenesses, bool standardize);

/// For labels that lack some variables and name others that there are not, as a misspelling does.
[[nodiscard]] EFAKIT_API Finding unmatched_labels(std::string_view absent, std::string_view unknown);

}  // namespace efakit
