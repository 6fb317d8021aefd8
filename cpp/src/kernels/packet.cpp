#include "kernels/packet.hpp"

#include "kernels/views.hpp"

namespace efakit {

Index whole_packets(Index size) { return (size + simd::width - 1) / simd::width * simd::width; }

}  // namespace efakit
