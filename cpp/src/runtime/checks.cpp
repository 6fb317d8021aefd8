#include "runtime/checks.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <sstream>

#if __has_include(<unistd.h>)
#include <sys/resource.h>
#include <unistd.h>
#endif

#include "efakit/errors.hpp"

namespace efakit {
namespace {

// Below this, asking the system would cost more than the work.
constexpr double unchecked_bytes = 64e6;

double memory_limit() {
  auto limit = static_cast<double>(std::numeric_limits<Index>::max());
#if __has_include(<unistd.h>)
  limit = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit cap{};
    if (getrlimit(resource, &cap) == 0) limit = std::min(limit, static_cast<double>(cap.rlim_cur));
  }
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    double cap = 0;
    if (std::ifstream(path) >> cap) limit = std::min(limit, cap);
  }
#endif
  return limit;
}

std::string gigabytes(double bytes) { return text(std::round(bytes / 1e8) / 10) + " GB"; }

std::string with_columns(std::string pattern, const std::vector<Index>& columns) {
  constexpr std::string_view marker = "{columns}";
  constexpr std::size_t most_listed = 12;
  const std::size_t position = pattern.find(marker);
  if (position == std::string::npos) return pattern;
  std::string list = columns.size() == 1 ? "column " : "columns ";
  for (std::size_t i = 0; i < std::min(columns.size(), most_listed); ++i) {
    list += (i > 0 ? ", " : "") + std::to_string(columns[i]);
  }
  if (columns.size() > most_listed) list += " and " + std::to_string(columns.size() - most_listed) + " more";
  return pattern.replace(position, marker.size(), list);
}

}  // namespace

InputError::InputError(std::string pattern, std::vector<Index> columns)
    : std::invalid_argument(with_columns(pattern, columns)),
      pattern_(std::move(pattern)),
      columns_(std::move(columns)) {}

void require_memory(double n_values, std::string_view purpose) {
  const double bytes = n_values * sizeof(double);
  if (bytes < unchecked_bytes) return;
  const double limit = memory_limit();
  if (bytes > limit) {
    throw InputError("Not enough memory for " + std::string(purpose) + ": it needs " + gigabytes(bytes) +
                     ", and this process is limited to " + gigabytes(limit) + ".");
  }
}

std::string text(double value) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  const bool is_count = value == std::floor(value) && std::abs(value) < 1e15;
  stream.precision(is_count ? 15 : 6);
  stream << value;
  return stream.str();
}

}  // namespace efakit
