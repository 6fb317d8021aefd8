#pragma once

#include <string_view>

#include "efakit/api.h"

namespace efakit {

/// Throws InputError if `n_values` doubles exceed the memory that the process may use: the least of
/// physical memory, its address-space limit and its control group's limit. Call it before allocating.
EFAKIT_API void require_memory(double n_values, std::string_view purpose);

}  // namespace efakit
