// The default precision against KataGo's limits for half precision.

#include "hornbeam/play/go/rule.hpp"

#include "files.hpp"
#include "support/precision_errors.hpp"
#include "support/reference.hpp"

TEST_CASE("trained Go networks are within the limits on positions from games", "[reference]") {
  using namespace hornbeam;
  std::vector<go::Position> positions;
  for (const std::string game : {"kgs-2005-scored", "fox-komi-375"}) {
    bench::add_positions(reference_file("go/sgf/" + game + ".sgf"), positions);
  }
  REQUIRE(positions.size() >= 500);
  const std::string name =
      GENERATE("g170-b6c96-s175395328-d26788732.bin.gz", "b7c96h3tfrs-test5-cnorm.bin.gz");
  const katago::Network network = katago::load(reference_file("go/nets/" + name));
  const katago::Evaluator tried(network, backends::cpu());
  const katago::Evaluator exact(network, backends::exact_cpu());
  if (backends::has_fixed_point() && exact.backend_name() != "cpu (neon)") {
    CHECK_THAT(tried.backend_name(), mentions("int16"));  // On Arm these are too narrow to gain.
  }
  for (const bench::ErrorKind& kind : bench::precision_errors(tried, exact, positions)) {
    CAPTURE(name, kind.name, kind.usual(), kind.worst());
    CHECK(kind.within_limits());
  }
}

TEST_CASE("threads that share a batch do not make a Go search's batches grow faster") {
  struct Large {
    static std::size_t batch_size() { return 2; }
    static std::size_t threads_per_batch() { return 4; }
  };
  using hornbeam::go::detail::batch_growth;
  CHECK(batch_growth(Large{}, 4) == batch_growth(Large{}, 1));
  CHECK(batch_growth(Large{}, 5) == 2 * batch_growth(Large{}, 1));
}
