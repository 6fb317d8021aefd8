#pragma once

#include "efakit/retention.hpp"

namespace efakit {

/// Throws InputError for options that no sample could use.
void validate(const ParallelOptions& options);

}  // namespace efakit
