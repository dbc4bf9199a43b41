#include "engines/common/system/cores.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "engines/common/settings.hpp"

namespace hornbeam::tools {
namespace {

/// No limit is written as "max" in version 2, and as -1 in version 1.
std::optional<double> quota_of_group(const std::filesystem::path& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

std::optional<double> cpu_quota(const std::filesystem::path& root) {
  std::optional<double> least;
  // A group's ancestors limit it too. A container may see its own group at the top of the mount.
  const auto visit = [&](const std::string& mount, const std::filesystem::path& group) {
    for (auto below = group.relative_path();; below = below.parent_path()) {
      const auto quota = quota_of_group(root / "sys/fs/cgroup" / mount / below);
      if (quota && (!least || *quota < *least)) least = quota;
      if (below.empty()) return;
    }
  };
  visit("", "");
  visit("cpu", "");
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    const bool has_cpu = (',' + controllers + ',').find(",cpu,") != std::string::npos;
    if (has_cpu || controllers.empty()) visit(controllers, group);
    if (has_cpu) visit("cpu", group);
  }
  return least;
}

int usable_cores() {
  double cores = std::thread::hardware_concurrency();
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
  static const std::optional<double> quota = cpu_quota();  // Asked for before every move.
  cores = std::min(cores, std::ceil(quota.value_or(cores)));
#endif
  return std::clamp(static_cast<int>(cores), 1, most_threads);
}

}  // namespace hornbeam::tools
