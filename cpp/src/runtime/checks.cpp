#include "runtime/checks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#elif __has_include(<sys/resource.h>)
#include <sys/resource.h>
#include <unistd.h>
#endif

#include "efakit/errors.hpp"
#include "runtime/control_groups.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message out_of_memory{
    "out_of_memory", Kind::memory,
    "Not enough memory for {purpose}: it needs {needed} GB, and this process is limited to {limit} GB.",
    "内存不足：需要 {needed} GB，而此进程最多可用 {limit} GB。"};

// Below this, asking the system would cost more than the work.
constexpr double unchecked_bytes = 64e6;

double memory_limit() {
  auto limit = static_cast<double>(std::numeric_limits<Index>::max());
#ifdef _WIN32
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  if (GlobalMemoryStatusEx(&status) != 0) limit = std::min(limit, static_cast<double>(status.ullTotalPhys));
#elif __has_include(<sys/resource.h>)
  const auto pages = static_cast<double>(sysconf(_SC_PHYS_PAGES));
  if (pages > 0) limit = std::min(limit, pages * static_cast<double>(sysconf(_SC_PAGESIZE)));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit cap{};
    if (getrlimit(resource, &cap) == 0) limit = std::min(limit, static_cast<double>(cap.rlim_cur));
  }
#endif
  return std::min(limit, group_limits().bytes);
}

double gigabytes(double bytes) { return std::round(bytes / 1e8) / 10; }

}  // namespace

void require_memory(double n_values, std::string_view purpose) {
  const double bytes = n_values * sizeof(double);
  if (bytes < unchecked_bytes) return;
  const double limit = memory_limit();
  if (bytes > limit) {
    throw InputError(
        out_of_memory({{"purpose", purpose}, {"needed", gigabytes(bytes)}, {"limit", gigabytes(limit)}}));
  }
}

}  // namespace efakit
