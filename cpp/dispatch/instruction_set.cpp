// Chooses the level. This file is compiled once, for any processor. EFAKIT_BUILT_LEVELS has a bit for each
// level in the library, and EFAKIT_JOINED is defined if there are several (see cmake/library.cmake).
#include "efakit/instruction_set.hpp"

#include <array>
#include <cstddef>
#include <cstdlib>
#include <cstring>

#include "processor.hpp"

namespace efakit {
namespace {

constexpr std::array names{"baseline", "avx2", "avx512"};

struct Levels {
  std::array<const char*, names.size()> usable{};
  std::size_t n_usable = 0;
  std::size_t chosen = 0;
};

Levels choose() {
  const char* const wanted = std::getenv("EFAKIT_ISA");
  const std::size_t highest = dispatch::highest_level();
  Levels levels;
  bool is_settled = false;
  for (std::size_t level = 0; level <= highest; ++level) {
    if (((EFAKIT_BUILT_LEVELS >> level) & 1) == 0) continue;
    levels.usable[levels.n_usable++] = names[level];
    if (is_settled) continue;
    levels.chosen = level;
    is_settled = wanted != nullptr && std::strcmp(wanted, names[level]) == 0;
  }
  return levels;
}

const Levels& levels() {
  static const Levels found = choose();
  return found;
}

}  // namespace

std::span<const char* const> usable_instruction_sets() { return {levels().usable.data(), levels().n_usable}; }

const char* instruction_set() { return levels().n_usable > 0 ? names[levels().chosen] : ""; }

}  // namespace efakit

#ifdef EFAKIT_JOINED

extern "C" {

using Initializer = void (*)();
struct Initializers {
  const Initializer* begin;
  const Initializer* end;
};

/// What constructs each level's globals. The loader must not, as that code uses the level's instructions.
extern const Initializers efakit_initializers[];
/// The entry of every function reads it.
unsigned char efakit_level = 0;
}

namespace {

// 101 is the first priority that is not reserved, so a program's own globals can already use efakit.
[[gnu::constructor(101)]] void start_level() {
  efakit_level = static_cast<unsigned char>(efakit::levels().chosen);
  const auto [begin, end] = efakit_initializers[efakit_level];
  for (const Initializer* each = begin; each != end; ++each) (*each)();
}

}  // namespace

#endif
