#include "hornbeam/io/output_file.hpp"

#include <filesystem>
#include <iterator>
#include <string>

#include "hornbeam/io/input_file.hpp"
#include "hornbeam/io/output_file.hpp"

#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

namespace {

namespace fs = std::filesystem;
using namespace hornbeam::detail;

auto entries_of(const TemporaryFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path), fs::directory_iterator());
}

TEST_CASE("of two writers to one name, the last to finish leaves its whole file") {
  const TemporaryFolder folder;
  const fs::path path = folder.path / "a";
  const std::string large(100'000, 'x');
  OutputFile first(path);
  OutputFile second(path);
  first << large;
  second << "short";
  CHECK_FALSE(fs::exists(path));
  first.commit();
  CHECK(read_file(path) == large);
  second.commit();
  CHECK(read_file(path) == "short");
  CHECK(entries_of(folder) == 1);
}

TEST_CASE("a file that is not finished leaves the old one, and nothing else") {
  const TemporaryFolder folder;
  write_file(folder.path / "a", "old");
  OutputFile(folder.path / "a") << "new";
  check_output(folder.path / "b");
  CHECK(read_file(folder.path / "a") == "old");
  CHECK(entries_of(folder) == 1);
}

TEST_CASE("an output that cannot be written, or is an input, is named beforehand") {
  const TemporaryFolder folder;
  const fs::path input = folder.path / "input";
  CHECK_THROWS_WITH(check_output(folder.path / "no" / "a"),
                    mentions("a: cannot be written: No such"));
  CHECK_THROWS_WITH(check_output(folder.path), mentions("cannot be written"));
  CHECK_THROWS_WITH(check_output(""), mentions("is empty"));
  CHECK_THROWS_WITH(check_output(folder.path / "." / "input", {input}), mentions("is also read"));
  write_file(input, "kept");
  fs::create_hard_link(input, folder.path / "other");
  CHECK_THROWS_WITH(OutputFile(folder.path / "other", {input}), mentions("is also read"));
}

#ifndef _WIN32
TEST_CASE("a link is followed, the mode is kept, and a name may be as long as the system allows") {
  const TemporaryFolder folder;
  const fs::path file = folder.path / std::string(255, 'a');
  fs::create_symlink(file.filename(), folder.path / "link");
  write_file(folder.path / "link", "first");
  fs::permissions(file, fs::perms(0640));
  write_file(folder.path / "link", "second");
  CHECK(fs::is_symlink(folder.path / "link"));
  CHECK(read_file(file) == "second");
  CHECK(fs::status(file).permissions() == fs::perms(0640));
  fs::create_symlink("loop", folder.path / "loop");
  CHECK_THROWS_WITH(check_output(folder.path / "loop"), mentions("cannot be written"));
}
#endif

}  // namespace
