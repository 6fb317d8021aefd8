#pragma once

#include <cstdint>
#include <memory>

#include "rotation/problem.hpp"
#include "rotation/search.hpp"

namespace efakit::rotation {

/// Random starts. Where it pays, each has been brought near its optimum in single precision. The search still
/// judges and finishes every one in double precision. Views the problem.
[[nodiscard]] std::unique_ptr<Starts> starts_for(const Problem& problem, const Effort& effort,
                                                 std::uint64_t seed);

}  // namespace efakit::rotation
