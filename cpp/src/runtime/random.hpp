#pragma once

#include <bit>
#include <cstdint>

namespace efakit {

/// xoshiro256++ (Blackman and Vigna 2021), seeded through SplitMix64. Each replicate or start takes
/// a stream of its own, so that results do not depend on which thread draws them.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) {
    std::uint64_t counter = split_mix(seed) ^ split_mix(~stream + golden);
    for (std::uint64_t& word : state_) word = split_mix(counter += golden);
  }

  std::uint64_t bits() {
    const std::uint64_t result = std::rotl(state_[0] + state_[3], 23) + state_[0];
    const std::uint64_t shifted = state_[1] << 17U;
    state_[2] ^= state_[0];
    state_[3] ^= state_[1];
    state_[1] ^= state_[2];
    state_[0] ^= state_[3];
    state_[2] ^= shifted;
    state_[3] = std::rotl(state_[3], 45);
    return result;
  }

  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>(static_cast<std::int64_t>(bits() >> 11U)) * 0x1p-53; }

 private:
  static constexpr std::uint64_t golden = 0x9e3779b97f4a7c15U;

  static std::uint64_t split_mix(std::uint64_t value) {
    value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27U)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31U);
  }

  std::uint64_t state_[4]{};
};

}  // namespace efakit
