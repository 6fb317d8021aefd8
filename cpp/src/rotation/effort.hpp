#pragma once

#include "rotation/problem.hpp"
#include "rotation/search.hpp"

namespace efakit::rotation {

/// How widely to search, given the solution from the first start.
[[nodiscard]] Effort effort_after(const Problem& problem, const Solution& first);

}  // namespace efakit::rotation
