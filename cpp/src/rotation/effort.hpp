#pragma once

#include "rotation/problem.hpp"
#include "rotation/search.hpp"

namespace efakit::rotation {

/// Whether there is no search, whatever the first start finds.
[[nodiscard]] bool makes_one_start(const Problem& problem);

/// How widely to search, given the solution from the first start.
[[nodiscard]] Effort effort_after(const Problem& problem, const Solution& first);

}  // namespace efakit::rotation
