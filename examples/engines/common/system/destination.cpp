#include "engines/common/system/destination.hpp"

#include "hornbeam/io/input_file.hpp"
#include "hornbeam/io/output_file.hpp"

namespace hornbeam::tools {

void check_destination(const std::string& file, const Settings& settings,
                       std::string_view objection, const Replaceable& replaceable,
                       const std::vector<std::string>& inputs) {
  hornbeam::detail::Paths read;
  for (const auto* names : {&inputs, &settings.configs}) {
    for (const std::string& name : *names) read.push_back(to_path(name));
  }
  if (settings.net != "uniform") read.push_back(to_path(settings.net));
  hornbeam::detail::check_output(to_path(file), read);
  const auto old = hornbeam::detail::file_behind(to_path(file));
  if (settings.force || !old || hornbeam::detail::known_size(*old) == 0 || replaceable(*old))
    return;
  throw Error(fmt::format("{}: exists, and {}. Name another file, or replace it with --force.",
                          file, objection));
}

Replaceable starting_with(std::string_view bytes) {
  return [expected = std::string(bytes)](const std::filesystem::path& path) {
    std::string found(expected.size(), '\0');
    hornbeam::detail::open_file(path).read(found.data(), std::ssize(found));
    return found == expected;
  };
}

}  // namespace hornbeam::tools
