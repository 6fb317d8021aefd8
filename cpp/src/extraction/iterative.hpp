// What the methods that run on the minimiser share.
#pragma once

#include <optional>

#include "extraction/methods.hpp"

namespace efakit {

namespace large {
class Root;
}

/// The textbook iteration has no use for loadings, so a start that brings them is not one of its own.
[[nodiscard]] bool follows_textbook(const FitOptions& options);

/// The number of starts, or `automatic` if the search is to decide.
[[nodiscard]] int n_starts_of(const FitOptions& options);

/// Whether the task's first start is to come from R^-1.
[[nodiscard]] bool starts_from_inverse(const Task& task);

/// The best optimum of the criterion. Without `inverse`, the first start comes from principal components.
[[nodiscard]] Extraction minimize_criterion(const Task& task, const Criterion& criterion,
                                            const std::optional<CorrelationInverse>& inverse);

/// The same for a large likelihood, by large/optimum.hpp. Empty where that does not serve.
[[nodiscard]] std::optional<Extraction> minimize_over_scores(const Task& task, const Criterion& criterion,
                                                             large::Root root);

}  // namespace efakit
