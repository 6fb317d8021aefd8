#include "runtime/control_groups.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <string>

namespace {

using Files = std::map<std::string, std::string>;

efakit::GroupLimits limits_among(const Files& files) {
  namespace fs = std::filesystem;
  const fs::path root = fs::temp_directory_path() / ("efakit-" + std::to_string(std::random_device()()));
  for (const auto& [name, content] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << content << '\n';
  }
  const efakit::GroupLimits limits = efakit::read_group_limits(root.string());
  fs::remove_all(root);
  return limits;
}

const char* const unified =
    "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
    "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate";

}  // namespace

TEST_CASE("the tightest ancestor limits a group of version 2, and a sibling does not") {
  const auto limits = limits_among({{"proc/self/mountinfo", unified},
                                    {"proc/self/cgroup", "0::/jobs/job:7/step"},
                                    {"sys/fs/cgroup/jobs/cpu.max", "800000 100000"},
                                    {"sys/fs/cgroup/jobs/memory.max", "3000000000"},
                                    {"sys/fs/cgroup/jobs/job:7/cpu.max", "75000 50000"},
                                    {"sys/fs/cgroup/jobs/job:7/memory.max", "5000000000"},
                                    {"sys/fs/cgroup/jobs/job:7/step/cpu.max", "max 100000"},
                                    {"sys/fs/cgroup/jobs/job:7/step/memory.max", "max"},
                                    {"sys/fs/cgroup/jobs/job/memory.max", "4096"}});
  CHECK(limits.cores == 1.5);
  CHECK(limits.bytes == 3e9);
}

TEST_CASE("a container's own group is the top of its mount") {
  Files files{{"proc/self/mountinfo", unified},
              {"proc/self/cgroup", "0::/"},
              {"sys/fs/cgroup/cpu.max", "50000 100000"},
              {"sys/fs/cgroup/memory.max", "1000000"}};
  CHECK(limits_among(files).cores == 0.5);
  CHECK(limits_among(files).bytes == 1e6);
  files["proc/self/cgroup"] = "0::/../elsewhere";
  CHECK(std::isinf(limits_among(files).bytes));
}

TEST_CASE("version 1 has a hierarchy for each controller") {
  Files files{
      {"proc/self/mountinfo",
       "31 30 0:27 /docker/a\\134x2db /groups/cpu\\040time rw - cgroup cgroup rw,cpu,cpuacct\n"
       "32 30 0:28 / /groups/cpuset rw - cgroup cgroup rw,cpuset\n"
       "33 30 0:29 / /groups/memory rw - cgroup cgroup rw,memory\n"
       "34 30 0:30 / /groups/unified rw - cgroup2 cgroup2 rw"},
      {"proc/self/cgroup", "5:cpuset:/\n4:memory:/user/task\n3:cpu,cpuacct:/docker/a\\x2db/inner\n0::/"},
      {"groups/cpu time/cpu.cfs_quota_us", "400000"},
      {"groups/cpu time/cpu.cfs_period_us", "100000"},
      {"groups/cpu time/inner/cpu.cfs_quota_us", "-1"},
      {"groups/cpu time/inner/cpu.cfs_period_us", "100000"},
      {"groups/memory/user/memory.limit_in_bytes", "2000000000"},
      {"groups/memory/user/task/memory.limit_in_bytes", "9223372036854771712"}};
  CHECK(limits_among(files).cores == 4);
  CHECK(limits_among(files).bytes == 2e9);
  files["groups/cpu time/inner/cpu.cfs_quota_us"] = "300000";
  files["groups/memory/memory.stat"] = "cache 12\nhierarchical_memory_limit 1000000000\ntotal_rss 5";
  CHECK(limits_among(files).cores == 3);
  CHECK(limits_among(files).bytes == 1e9);
}

TEST_CASE("absent or garbled files set no limit") {
  for (const Files& files : {Files{}, Files{{"proc/self/mountinfo", "1 - cgroup2 \\"}},
                             Files{{"proc/self/mountinfo", unified},
                                   {"proc/self/cgroup", "nonsense"},
                                   {"sys/fs/cgroup/cpu.max", "50000"},
                                   {"sys/fs/cgroup/memory.max", ""}}}) {
    CHECK(std::isinf(limits_among(files).cores));
    CHECK(std::isinf(limits_among(files).bytes));
  }
}
