// Small helpers for refusing input.
#pragma once

#include <string>

#include "efakit/memory.hpp"

namespace efakit {

/// A number as a message shows it: up to six significant digits.
[[nodiscard]] std::string text(double value);

}  // namespace efakit
