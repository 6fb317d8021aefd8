#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "efakit/matrix.hpp"

namespace efakit {

/// The input or the options cannot be analysed. The message names the cause and the columns.
class InputError : public std::invalid_argument {
 public:
  /// "{columns}" in `pattern` becomes "column 2" or "columns 2, 5" (counted from 0) in what().
  explicit InputError(std::string pattern, std::vector<Index> columns = {});

  /// The message before the columns were put in, for callers that have names for them.
  [[nodiscard]] const std::string& pattern() const { return pattern_; }
  [[nodiscard]] const std::vector<Index>& columns() const { return columns_; }

 private:
  std::string pattern_;
  std::vector<Index> columns_;
};

}  // namespace efakit
