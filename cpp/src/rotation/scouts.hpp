#pragma once

#include <cstdint>
#include <memory>

#include "rotation/problem.hpp"
#include "rotation/search.hpp"

namespace efakit::rotation {

/// Views the problem.
[[nodiscard]] std::unique_ptr<Scouts> scouts_for(const Problem& problem, const Effort& effort,
                                                 std::uint64_t seed);

}  // namespace efakit::rotation
