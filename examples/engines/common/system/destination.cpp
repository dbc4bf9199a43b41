#include "engines/common/system/destination.hpp"

#include "engines/common/io/files.hpp"

namespace hornbeam::tools {

void check_destination(const std::string& file, const Settings& settings,
                       std::string_view objection, const Replaceable& replaceable,
                       const std::vector<std::string>& inputs) {
  PathList read;
  for (const auto* names : {&inputs, &settings.configs}) {
    for (const std::string& name : *names) read.push_back(to_path(name));
  }
  if (settings.net != "uniform") read.push_back(to_path(settings.net));
  check_output(to_path(file), read);
  const auto old = file_behind(to_path(file));
  if (settings.force || !old || known_size(*old) == 0 || replaceable(*old)) return;
  throw Error(fmt::format("{}: exists, and {}. Name another file, or replace it with --force.",
                          file, objection));
}

Replaceable starting_with(std::string_view bytes) {
  return [expected = std::string(bytes)](const std::filesystem::path& path) {
    std::string found(expected.size(), '\0');
    open_file(path).read(found.data(), std::ssize(found));
    return found == expected;
  };
}

}  // namespace hornbeam::tools
