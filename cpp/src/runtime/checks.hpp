// Small helpers for refusing input.
#pragma once

#include <string>
#include <string_view>

namespace efakit {

/// Throws InputError if `n_values` doubles exceed the memory that the process may use: the least of
/// physical memory, its address-space limit and its control group's limit. Call it before allocating.
void require_memory(double n_values, std::string_view purpose);

/// A number as a message shows it: up to six significant digits.
[[nodiscard]] std::string text(double value);

}  // namespace efakit
