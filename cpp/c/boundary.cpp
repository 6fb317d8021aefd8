// Checks what comes in, and turns exceptions into codes.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <new>
#include <string_view>

#include "handles.hpp"

namespace efakit::c {
namespace {

// An array needs no memory when there is none left, and no destructor when its thread ends.
thread_local std::array<char, 2048> last_message{};

// No array in memory has more doubles.
constexpr auto most_values = static_cast<double>(std::numeric_limits<Index>::max()) / 16;

constexpr int code_of(Kind kind) {
  return EFAKIT_ERROR_OPTION + static_cast<int>(kind) - static_cast<int>(Kind::option);
}
static_assert(code_of(Kind::damaged) == EFAKIT_ERROR_DAMAGED, "A new kind goes last, and into efakit.h.");

int noted(int code, std::string_view message) {
  std::size_t length = std::min(message.size(), last_message.size() - 1);
  // Never within a character.
  while (length > 0 && length < message.size() &&
         (static_cast<unsigned char>(message[length]) & 0xC0U) == 0x80)
    --length;
  last_message[message.copy(last_message.data(), length)] = '\0';
  return code;
}

double size_of(std::int64_t count) { return std::abs(static_cast<double>(count)); }

[[noreturn]] void refuse_argument(const char* name, const char* fault) {
  throw ArgumentError(std::string("The argument '") + name + "' " + fault + ".");
}

template <class T>
DataView view_as(const efakit_data& data, const char* name) {
  if (reinterpret_cast<std::uintptr_t>(data.values) % alignof(T) != 0)
    refuse_argument(name, "is not aligned");
  return {static_cast<const T*>(data.values), static_cast<Index>(data.rows), static_cast<Index>(data.cols),
          static_cast<Index>(data.row_stride), static_cast<Index>(data.col_stride)};
}

}  // namespace

std::size_t length_of(const void* values, std::int64_t count, const char* name) {
  if (count < 0 || size_of(count) > most_values) refuse_argument(name, "has an impossible length");
  if (count > 0 && values == nullptr) refuse_argument(name, "is null");
  return static_cast<std::size_t>(count);
}

DataView view_of(const efakit_data* data, const char* name) {
  const efakit_data& given = required(data, name);
  const double rows = size_of(given.rows) + 1;
  const double cols = size_of(given.cols) + 1;
  const double reach = (rows * size_of(given.row_stride)) + (cols * size_of(given.col_stride));
  if (given.rows < 0 || given.cols < 0 || std::max(rows * cols, reach) > most_values)
    refuse_argument(name, "has an impossible size or stride");
  if (given.values == nullptr && given.rows > 0 && given.cols > 0) refuse_argument(name, "has no values");
  if (given.type == EFAKIT_FLOAT) return view_as<float>(given, name);
  if (given.type != EFAKIT_DOUBLE) refuse_argument(name, "has an unknown type");
  return view_as<double>(given, name);
}

int failure() noexcept {
  try {
    throw;
  } catch (const InputError& error) {
    return noted(error.kind() < Kind::option ? EFAKIT_ERROR_INPUT : code_of(error.kind()), error.what());
  } catch (const ArgumentError& error) {
    return noted(EFAKIT_ERROR_ARGUMENT, error.what());
  } catch (const std::bad_alloc&) {
    return noted(EFAKIT_ERROR_MEMORY, "There is not enough memory.");
  } catch (const std::exception& error) {
    return noted(EFAKIT_ERROR_INTERNAL, error.what());
  } catch (...) {
    return noted(EFAKIT_ERROR_INTERNAL, "An unknown exception was thrown.");
  }
}

}  // namespace efakit::c

const char* efakit_error_message() { return efakit::c::last_message.data(); }
