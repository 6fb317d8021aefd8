#pragma once

#include <vector>

#include "efakit/findings.hpp"
#include "efakit/subset.hpp"

namespace efakit {

/// A finding about the sample of `variables`, in the positions of the sample that they were selected from.
[[nodiscard]] inline Finding in_whole(Finding finding, const std::vector<Index>& variables) {
  for (Index& variable : finding.variables) variable = variables[variable];
  return finding;
}

}  // namespace efakit
