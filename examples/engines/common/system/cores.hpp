#pragma once

#include <filesystem>
#include <optional>

namespace hornbeam::tools {

/// The cores that this process may use, which in a container can be fewer than the machine's.
int usable_cores();

/// The least quota, in cores, of Linux's control groups of either version that hold this process.
/// `root` is the folder that has /proc and /sys.
std::optional<double> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace hornbeam::tools
