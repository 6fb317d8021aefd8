#include <cstdint>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "efakit/matrix.hpp"

namespace efakit {
namespace {

#ifdef __GLIBC__
// glibc gives the top of its heap back to the system once that is twice the largest block that was ever freed
// (mallopt(3), M_MMAP_THRESHOLD). A small program would then fault a fit's buffers in anew each time, which
// takes as long as the fit. One untouched block raises that limit, unless the program has set its own.
[[maybe_unused]] const bool keeps_freed_pages = []() noexcept {
  void* volatile block = ::operator new(std::size_t{8} << 20U, std::nothrow);
  ::operator delete(block);
  return true;
}();
#endif

}  // namespace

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
