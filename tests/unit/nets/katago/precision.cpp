// The default precision against KataGo's limits for half precision.

#include "hornbeam/play/go/rule.hpp"

#include "files.hpp"
#include "support/default_precision.hpp"
#include "support/reference.hpp"

TEST_CASE("trained Go networks are within the limits on positions from games", "[reference]") {
  using namespace hornbeam;
  std::vector<go::Position> positions;
  for (const std::string game : {"kgs-2005-scored", "fox-komi-375"}) {
    bench::add_positions(reference_file("go/sgf/" + game + ".sgf"), positions);
  }
  const std::string name =
      GENERATE("g170-b6c96-s175395328-d26788732.bin.gz", "b7c96h3tfrs-test5-cnorm.bin.gz");
  CAPTURE(name);
  check_default_precision<katago::Evaluator>(katago::load(reference_file("go/nets/" + name)),
                                             positions);
}

TEST_CASE("threads that share a batch do not make a Go search's batches grow faster") {
  struct Large {
    static std::size_t batch_size() { return 2; }
    static std::size_t threads_per_batch() { return 4; }
  };
  using hornbeam::go::batch_growth;
  CHECK(batch_growth(Large{}, 4) == batch_growth(Large{}, 1));
  CHECK(batch_growth(Large{}, 5) == 2 * batch_growth(Large{}, 1));
}
