// The processor's vector of doubles, through Eigen's portable wrappers. Only this folder uses it. Other
// folders call plain functions, whose declarations are the same for every instruction set.
#pragma once

#include <Eigen/Core>

#include "efakit/matrix.hpp"

#ifdef EFAKIT_SERVES_SEVERAL_LEVELS
#error "This file serves several levels, but uses vectors. Add it to the first list in cmake/library.cmake."
#endif

// Unrolls a loop over registers. None has more than twelve steps.
#if defined(__GNUC__)
#define EFAKIT_UNROLL _Pragma("GCC unroll 12")
#else
#define EFAKIT_UNROLL
#endif

namespace efakit::simd {

using Packet = Eigen::internal::packet_traits<double>::type;
inline constexpr Index width = Eigen::internal::packet_traits<double>::size;

using Eigen::internal::padd;
using Eigen::internal::pand;
using Eigen::internal::pandnot;
using Eigen::internal::pcmp_eq;
using Eigen::internal::pdiv;
using Eigen::internal::ploadu;
using Eigen::internal::pmadd;
using Eigen::internal::pmul;
using Eigen::internal::predux;
using Eigen::internal::pset1;
using Eigen::internal::pstoreu;
using Eigen::internal::psub;

/// Loads a packet that is used several times. GCC would otherwise load it again for each use.
template <class Lanes>
EIGEN_ALWAYS_INLINE Lanes load_once(const double* values) {
  auto lanes = ploadu<Lanes>(values);
#if defined(__GNUC__) && defined(__AVX__)
  asm("" : "+v"(lanes));
#endif
  return lanes;
}

}  // namespace efakit::simd
