#include "engines/common/system/cores.hpp"

#include <map>
#include <string>

#include "hornbeam/io/output_file.hpp"

#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

namespace {

double quota_with(const std::string& groups, const std::map<std::string, std::string>& files) {
  const TemporaryFolder root;
  const auto write = [&](const std::string& name, const std::string& text) {
    std::filesystem::create_directories((root.path / name).parent_path());
    hornbeam::detail::write_file(root.path / name, text + '\n');
  };
  write("proc/self/cgroup", groups);
  for (const auto& [name, text] : files) write("sys/fs/cgroup/" + name, text);
  return hornbeam::tools::cpu_quota(root.path).value_or(0);
}

}  // namespace

TEST_CASE("a quota of cgroup v1 is found, in a container and on a host") {
  const std::string groups = "5:cpuset:/other\n4:cpu,cpuacct:/docker/a";
  CHECK(quota_with(groups, {{"cpu/cpu.cfs_quota_us", "150000"},
                            {"cpu/cpu.cfs_period_us", "100000"}}) == 1.5);
  CHECK(quota_with(groups, {{"cpu,cpuacct/cpu.cfs_quota_us", "-1"},
                            {"cpu,cpuacct/cpu.cfs_period_us", "100000"},
                            {"cpu,cpuacct/docker/a/cpu.cfs_quota_us", "200000"},
                            {"cpu,cpuacct/docker/a/cpu.cfs_period_us", "50000"}}) == 4);
  CHECK(quota_with(groups, {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}}) ==
        0);
}

TEST_CASE("the least quota of cgroup v2 holds, also an ancestor's") {
  CHECK(quota_with("0::/", {{"cpu.max", "300000 100000"}}) == 3);
  CHECK(quota_with("0::/a/b/c", {{"a/cpu.max", "200000 100000"},
                                 {"a/b/cpu.max", "max 100000"},
                                 {"a/b/c/cpu.max", "800000 100000"}}) == 2);
  CHECK(quota_with("0::/", {{"cpu.max", "max 100000"}}) == 0);
}
