// The processor's vector of doubles, through Eigen's portable wrappers, for hand-tiled kernels.
#pragma once

#include <Eigen/Core>

#include "efakit/matrix.hpp"

namespace efakit::simd {

using Packet = Eigen::internal::packet_traits<double>::type;
inline constexpr Index width = Eigen::internal::packet_traits<double>::size;

using Eigen::internal::pabs;
using Eigen::internal::padd;
using Eigen::internal::pdiv;
using Eigen::internal::ploadu;
using Eigen::internal::pmadd;
using Eigen::internal::pmax;
using Eigen::internal::pmin;
using Eigen::internal::pmul;
using Eigen::internal::predux;
using Eigen::internal::pset1;
using Eigen::internal::pstoreu;
using Eigen::internal::psub;

}  // namespace efakit::simd
