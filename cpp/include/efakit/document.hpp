// The stored format as a tree of plain values, for a language that has lists and dictionaries of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "efakit/api.h"
#include "efakit/storage.hpp"

namespace efakit {

/// What the JSON of save() would parse to, without the time that the text takes.
struct Document {
  /// The format has five levels. A document of more than this many is damaged.
  static constexpr std::size_t deepest = 16;

  using List = std::vector<Document>;
  struct Dictionary {
    std::vector<std::string> keys;
    List values;
  };

  /// std::monostate is null, and a Vector is short for a list of doubles.
  std::variant<std::monostate, bool, std::uint64_t, double, std::string, Vector, List, Dictionary> value;
};

/// These are the save() and load() of storage.hpp.
[[nodiscard]] EFAKIT_API Document to_document(const Fit& fit, const Labels& labels = {});
[[nodiscard]] EFAKIT_API Document to_document(const FitOptions& options);
[[nodiscard]] EFAKIT_API Stored<Fit> load(const Document& stored);
[[nodiscard]] EFAKIT_API Stored<Sample> load_sample(const Document& stored);
[[nodiscard]] EFAKIT_API FitOptions load_options(const Document& stored);

}  // namespace efakit
