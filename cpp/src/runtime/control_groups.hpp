// What a container or a batch scheduler allows the process, through Linux's control groups.
#pragma once

#include <limits>
#include <string>

namespace efakit {

/// Infinite where nothing sets a limit, as on other systems.
struct GroupLimits {
  /// Seconds of processor time for each second, which need not be whole.
  double cores = std::numeric_limits<double>::infinity();
  double bytes = std::numeric_limits<double>::infinity();
};

/// The least limits of the process's groups and of all their ancestors, in versions 1 and 2 (cgroups(7)).
/// `root` is the folder that holds proc and sys, without a final slash.
[[nodiscard]] GroupLimits read_group_limits(const std::string& root);

/// Those of this process, at most a second old. Between readings it costs a look at the clock.
[[nodiscard]] GroupLimits group_limits();

}  // namespace efakit
