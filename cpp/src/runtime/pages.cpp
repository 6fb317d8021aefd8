#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "efakit/matrix.hpp"

namespace efakit {

void prefer_huge_pages([[maybe_unused]] void* buffer, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 4096;
  if (bytes < 2048 * page) return;
  const std::size_t skipped = page - (reinterpret_cast<std::uintptr_t>(buffer) % page);
  madvise(static_cast<char*>(buffer) + skipped, bytes - skipped,
          MADV_HUGEPAGE);  // only advice, so it may fail
#endif
}

}  // namespace efakit
