// Which of the processor's vector instructions efakit uses. Results agree to rounding between levels.
#pragma once

#include <span>

#include "efakit/api.h"

namespace efakit {

/// The levels that were built and that this processor can run, slowest first: some of "baseline" (SSE2 on
/// x86-64, NEON on Arm), "avx2" and "avx512".
[[nodiscard]] EFAKIT_API std::span<const char* const> usable_instruction_sets();

/// The level in use. It is chosen when the program starts: the usable one that the environment variable
/// EFAKIT_ISA names, or else the fastest. Empty if none is usable, and then nothing else may be called.
[[nodiscard]] EFAKIT_API const char* instruction_set();

}  // namespace efakit
