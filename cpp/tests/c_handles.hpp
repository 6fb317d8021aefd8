// The C interface with handles that free themselves.
#pragma once

#include <doctest/doctest.h>
#include <efakit/efakit.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct Free {
  void operator()(efakit_options* handle) const { efakit_options_free(handle); }
  void operator()(efakit_sample* handle) const { efakit_sample_free(handle); }
  void operator()(efakit_fit* handle) const { efakit_fit_free(handle); }
  void operator()(efakit_scorer* handle) const { efakit_scorer_free(handle); }
  void operator()(efakit_result* handle) const { efakit_result_free(handle); }
};

template <class Handle>
using Owned = std::unique_ptr<Handle, Free>;

/// Null if the call fails, which it may do only by refusing its input.
template <class Handle, class Function, class... Arguments>
Owned<Handle> made(const Function& function, const Arguments&... arguments) {
  Handle* handle = nullptr;
  const int status = function(arguments..., &handle);
  if (status == EFAKIT_ERROR_INTERNAL || (status == EFAKIT_OK) != (handle != nullptr))
    FAIL(std::string(efakit_error_message()));
  return Owned<Handle>(handle);
}

inline Owned<efakit_options> options_with(const std::vector<std::pair<const char*, const char*>>& texts,
                                          const std::vector<std::pair<const char*, double>>& numbers = {}) {
  auto options = made<efakit_options>(efakit_options_new);
  for (const auto& [name, text] : texts) REQUIRE(efakit_set_text(options.get(), name, text) == EFAKIT_OK);
  for (const auto& [name, number] : numbers)
    REQUIRE(efakit_set_number(options.get(), name, number) == EFAKIT_OK);
  return options;
}

inline Owned<efakit_result> result_of(const Owned<efakit_fit>& fit, const char* name) {
  return made<efakit_result>(efakit_fit_result, fit.get(), name, nullptr);
}

inline std::string text_in(const Owned<efakit_result>& result, std::int64_t row = 0, std::int64_t col = 0) {
  std::int64_t length = 0;
  const char* text = efakit_result_text(result.get(), row, col, &length);
  REQUIRE(text != nullptr);
  return {text, static_cast<std::size_t>(length)};
}

/// The valid names, which the last message lists after an unknown one.
inline std::vector<std::string> names_in_message() {
  const std::string message = efakit_error_message();
  std::vector<std::string> names;
  for (std::size_t end = message.find(": "); end + 1 < message.size();) {
    const std::size_t start = end + 2;
    end = message.find_first_of(",.", start);
    names.push_back(message.substr(start, end - start));
  }
  return names;
}
