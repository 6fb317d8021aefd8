#include "runtime/control_groups.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace efakit {
namespace {

using Words = std::vector<std::string>;
constexpr double unlimited = GroupLimits{}.bytes;

Words words_of(std::istream&& text) {
  return {std::istream_iterator<std::string>(text), std::istream_iterator<std::string>()};
}

/// A group without a limit has no such file, or "max" or -1 in it.
double limit_in(const Words& words, std::size_t position = 0) {
  const double value = position < words.size() ? std::strtod(words[position].c_str(), nullptr) : 0;
  return value > 0 ? value : unlimited;
}

bool lists(const std::string& commas, const std::string& name) {
  return ("," + commas + ",").find("," + name + ",") != std::string::npos;
}

/// mountinfo writes a space or a backslash as a backslash and three octal digits.
std::string path_from(std::string field) {
  for (auto at = field.find('\\'); at != std::string::npos; at = field.find('\\', at + 1)) {
    field.replace(at, 4, 1, static_cast<char>(std::strtol(field.substr(at + 1, 3).c_str(), nullptr, 8)));
  }
  return field;
}

/// The process's group for `controller`, which is empty for version 2. Lines are "id:controllers:path".
std::string group_of(const std::string& root, const std::string& controller) {
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(std::getline(std::getline(file, id, ':'), controllers, ':'), path);) {
    if (lists(controllers, controller)) return path;
  }
  return "/";
}

/// The folders of `group` and of its ancestors, each ending in a slash. A mount shows only the groups from
/// `top` down: in a container, that is usually the container's own.
Words lineage(std::string group, std::string top, const std::string& mount_point) {
  if (!group.ends_with('/')) group += '/';
  if (!top.ends_with('/')) top += '/';
  Words folders;
  if (!group.starts_with(top)) return folders;
  const std::string below = group.substr(top.size() - 1);
  if (below.starts_with("/../")) return folders;
  for (auto end = below.find('/'); end != std::string::npos; end = below.find('/', end + 1)) {
    folders.push_back(mount_point + below.substr(0, end + 1));
  }
  return folders;
}

void tighten(GroupLimits& limits, const std::string& folder, const std::string& controller) {
  const auto read = [&](const char* name) { return words_of(std::ifstream(folder + name)); };
  const auto allow_time = [&](double quota, double period) {
    if (period < unlimited) limits.cores = std::min(limits.cores, quota / period);
  };
  if (controller.empty()) {
    const Words time = read("cpu.max");
    allow_time(limit_in(time), limit_in(time, 1));
    limits.bytes = std::min(limits.bytes, limit_in(read("memory.max")));
  } else if (controller == "cpu") {
    allow_time(limit_in(read("cpu.cfs_quota_us")), limit_in(read("cpu.cfs_period_us")));
  } else {
    // The statistics also count the ancestors that the mount hides.
    const Words stat = read("memory.stat");
    const auto key = std::find(stat.begin(), stat.end(), "hierarchical_memory_limit") - stat.begin();
    limits.bytes = std::min({limits.bytes, limit_in(read("memory.limit_in_bytes")),
                             limit_in(stat, static_cast<std::size_t>(key) + 1)});
  }
}

}  // namespace

GroupLimits read_group_limits(const std::string& root) {
  GroupLimits limits;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    if (line.find(" - cgroup") == std::string::npos) continue;
    // "id parent device top mount-point options [tags] - type source options" (proc(5)).
    const Words fields = words_of(std::istringstream(line));
    if (fields.size() < 9) continue;
    const bool is_version_2 = line.find(" - cgroup2 ") != std::string::npos;
    for (const std::string controller : {"", "cpu", "memory"}) {
      if (is_version_2 ? !controller.empty() : !lists(fields.back(), controller)) continue;
      const std::string mount_point = root + path_from(fields[4]);
      for (const std::string& folder :
           lineage(group_of(root, controller), path_from(fields[3]), mount_point)) {
        tighten(limits, folder, controller);
      }
    }
  }
  return limits;
}

GroupLimits group_limits() {
  // A running container can be resized. Atomics, because a lock held during a fork would hang the child.
  using Clock = std::chrono::steady_clock;
  static std::atomic<Clock::time_point> expiry{Clock::time_point::min()};
  static std::atomic<double> cores{unlimited};
  static std::atomic<double> bytes{unlimited};
  if (const auto now = Clock::now(); now >= expiry.load()) {
    const GroupLimits limits = read_group_limits("");
    cores = limits.cores;
    bytes = limits.bytes;
    expiry = now + std::chrono::seconds(1);
  }
  return {.cores = cores, .bytes = bytes};
}

}  // namespace efakit
