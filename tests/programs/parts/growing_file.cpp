#include "engines/common/io/growing_file.hpp"

#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

TEST_CASE("a growing file has one writer at a time") {
  using hornbeam::tools::GrowingFile;
  const TemporaryFolder folder;
  {
    GrowingFile file(folder.path / "a");
    file.append("one, torn");
    CHECK_THROWS_WITH(GrowingFile(folder.path / "a"), mentions("already writing"));
    file.cut_to(3);
    file.append(" two");
    CHECK(file.content() == "one two");
  }
  CHECK(GrowingFile(folder.path / "a").content() == "one two");
}
