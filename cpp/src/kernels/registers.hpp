#pragma once

#include "kernels/lanes.hpp"

namespace efakit {

/// For a value that was just loaded and is used several times, as simd::load_once is. It changes nothing.
template <class T>
EIGEN_ALWAYS_INLINE void hold_in_register([[maybe_unused]] Lanes<T>& value) {
#if defined(__GNUC__) && defined(__AVX__)
  asm("" : "+v"(value.packet));
#endif
}
inline void hold_in_register(double& /*value*/) {}

}  // namespace efakit
