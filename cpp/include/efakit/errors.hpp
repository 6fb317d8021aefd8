#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "efakit/findings.hpp"

namespace efakit {

/// The input or the options cannot be analysed. The message names the cause and the columns.
class EFAKIT_EXCEPTION InputError : public std::invalid_argument {
 public:
  EFAKIT_API explicit InputError(Finding finding);
  /// "{columns}" in `pattern` becomes "column 2" or "columns 2, 5" (counted from 0) in what().
  EFAKIT_API InputError(Kind kind, const std::string& pattern, std::vector<Index> columns = {});
  /// Of Kind::input.
  EFAKIT_API explicit InputError(const std::string& pattern, std::vector<Index> columns = {});

  [[nodiscard]] const Finding& finding() const { return finding_; }
  [[nodiscard]] Kind kind() const { return finding_.kind; }
  [[nodiscard]] const std::vector<Index>& columns() const { return finding_.variables; }
  /// The English message before the columns were put in.
  [[nodiscard]] const std::string& pattern() const { return finding_.patterns[0]; }

 private:
  Finding finding_;
};

}  // namespace efakit
