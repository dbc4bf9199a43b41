#include <atomic>
#include <limits>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "hornbeam/core/version.hpp"
#include "hornbeam/hornbeam.h"

#include "c/boundary.hpp"
#include "c/engine.hpp"
#include "c/views.hpp"
#include "engines/common/backends/kernels.hpp"

using namespace hornbeam;
using namespace hornbeam::c;

struct hornbeam_network : Network {};  // NOLINT(readability-identifier-naming)

struct hornbeam_search {  // NOLINT(readability-identifier-naming)
  std::unique_ptr<Engine> engine;
  Request request{};
  std::unique_ptr<PositionView> position{};
  std::unique_ptr<ReportView> report{};
  std::atomic<bool> busy = false;
  std::mutex mutex{};  ///< Guards `stop`, which alone is used while the search is busy.
  StopSource stop{};

  StopSource stop_source() {
    const std::scoped_lock lock(mutex);
    return stop;
  }

  void forget_stop() {
    const std::scoped_lock lock(mutex);
    stop = StopSource();
  }
};

namespace {

void claim(hornbeam_search* search) {
  if (!required(search, "search")->busy.exchange(true)) return;
  throw Failure(HORNBEAM_BUSY, "another call on this search has not returned");
}

/// Runs `work` with the search to itself.
template <class Work>
hornbeam_status with_search(const char* function, hornbeam_search* search, hornbeam_status usual,
                            const Work& work) {
  const hornbeam_status claimed = guarded(function, usual, [&] { claim(search); });
  if (claimed != HORNBEAM_OK) return claimed;
  const hornbeam_status status = guarded(function, usual, work);
  search->busy = false;
  return status;
}

/// A stop that came too late for the last position's search must not end the next one's.
template <class Change>
hornbeam_status change_position(const char* function, hornbeam_search* search,
                                hornbeam_status usual, const Change& change) {
  return with_search(function, search, usual, [&] {
    change(*search->engine);
    search->forget_stop();
  });
}

nn::Backend backend_for(const char* precision, const char* kernels) {
  using enum nn::Precision;
  constexpr std::array precisions{automatic, fp32, int16};
  const std::size_t set = choice("kernels", kernels != nullptr ? kernels : "best",
                                 {"best", "portable", "avx2", "avx512", "amx", "neon", "wasm"});
  const std::size_t kind =
      choice("precision", precision != nullptr ? precision : "auto", {"auto", "fp32", "int16"});
  try {
    return backends::cpu({static_cast<nn::InstructionSet>(set), precisions[kind]});
  } catch (const Error& error) {
    throw Failure(HORNBEAM_BAD_ARGUMENT, error.what());
  }
}

void set_option(Request& request, const char* option, std::int64_t value) {
  const auto within = [&](std::int64_t least, std::int64_t most) {
    if (value >= least && value <= most) return static_cast<std::size_t>(value);
    throw Error(std::string(option) + " must be from " + std::to_string(least) + " to " +
                std::to_string(most) + ", not " + std::to_string(value));
  };
  constexpr auto most_mb = std::min<std::int64_t>(SIZE_MAX >> 20, 1 << 24);
  choice("option", option,
         {"threads", "batch", "memory_mb", "cache_mb", "seed", "ownership", "progress_ms"});
  const std::string_view name = option;
  if (name == "threads") request.threads = static_cast<int>(within(1, 1024));
  if (name == "batch") request.batch = within(0, 65'536);
  if (name == "memory_mb") request.tree.memory_bytes = within(1, most_mb) << 20;
  if (name == "cache_mb") request.tree.cache_bytes = within(1, most_mb) << 20;
  if (name == "seed") request.tree.seed = static_cast<std::uint64_t>(value);
  if (name == "ownership") request.ownership = within(0, 1) == 1;
  if (name == "progress_ms")
    request.progress_interval = std::chrono::milliseconds(within(0, 86'400'000));
}

struct Limits {
  std::uint64_t visits;
  double seconds;
  hornbeam_progress progress;
  void* user;
};

Request request_for(hornbeam_search& search, const Limits& limits) {
  if (!(limits.seconds >= 0)) throw Failure(HORNBEAM_BAD_ARGUMENT, "`seconds` must be at least 0");
  Request request = search.request;
  request.visits = limits.visits > 0 ? limits.visits : no_limit;
  request.time =
      Seconds(limits.seconds > 0 ? limits.seconds : std::numeric_limits<double>::infinity());
  request.stop = search.stop_source().get_token();
  if (limits.progress == nullptr) return request;
  request.progress = [&search, limits](Findings findings) {
    if (limits.progress(limits.user, ReportView(std::move(findings)).get()) != 0)
      search.stop_source().request_stop();
  };
  return request;
}

hornbeam_status run(const char* function, hornbeam_search* search, bool chooses,
                    const Limits& limits, const hornbeam_report** report) {
  return with_search(function, search, HORNBEAM_FAILED, [&] {
    required(report, "report");
    Request request = request_for(*search, limits);
    request.chooses = chooses;
    try {
      search->report = std::make_unique<ReportView>(search->engine->search(request));
    } catch (...) {
      search->forget_stop();
      throw;
    }
    search->forget_stop();
    *report = search->report->get();
  });
}

}  // namespace

const char* hornbeam_error() { return last_message.data(); }

const char* hornbeam_version() {
  return library_version.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): a literal.
}

hornbeam_status hornbeam_network_load(const char* game, const char* path, const char* precision,
                                      const char* kernels, hornbeam_network** network) {
  return guarded(__func__, HORNBEAM_BAD_NETWORK, [&] {
    required(network, "network");
    const auto load =
        choice("game", required(game, "game"), {"chess", "go"}) == 0 ? load_chess : load_go;
    std::optional<std::filesystem::path> file;
    if (path != nullptr) file = std::u8string(path, path + std::string_view(path).size());
    *network = new hornbeam_network{load(file, backend_for(precision, kernels))};
  });
}

hornbeam_status hornbeam_network_describe(const hornbeam_network* network, const char** text) {
  return guarded(__func__, HORNBEAM_BAD_ARGUMENT, [&] {
    *required(text, "text") = required(network, "network")->description.c_str();
  });
}

void hornbeam_network_free(hornbeam_network* network) { delete network; }

hornbeam_status hornbeam_search_create(const hornbeam_network* network, hornbeam_search** search) {
  return guarded(__func__, HORNBEAM_FAILED, [&] {
    required(search, "search");
    *search = new hornbeam_search{required(network, "network")->make_engine()};
  });
}

hornbeam_status hornbeam_search_create_for_game(const hornbeam_game* game, const void* state,
                                                hornbeam_search** search) {
  return guarded(__func__, HORNBEAM_FAILED, [&] {
    required(search, "search");
    *search =
        new hornbeam_search{make_own_engine(*required(game, "game"), required(state, "state"))};
  });
}

hornbeam_status hornbeam_search_free(hornbeam_search* search) {
  return guarded(__func__, HORNBEAM_FAILED, [&] {
    if (search != nullptr) claim(search);
    delete search;
  });
}

hornbeam_status hornbeam_search_set(hornbeam_search* search, const char* option, int64_t value) {
  return with_search(__func__, search, HORNBEAM_BAD_ARGUMENT,
                     [&] { set_option(search->request, required(option, "option"), value); });
}

hornbeam_status hornbeam_search_set_position(hornbeam_search* search, const char* text) {
  return change_position(__func__, search, HORNBEAM_BAD_POSITION, [&](Engine& engine) {
    engine.set_position(required(text, "text"), "the text");
  });
}

hornbeam_status hornbeam_search_read_position(hornbeam_search* search, const char* name,
                                              const void* bytes, size_t size) {
  return change_position(__func__, search, HORNBEAM_BAD_POSITION, [&](Engine& engine) {
    engine.set_position({static_cast<const char*>(required(bytes, "bytes")), size},
                        required(name, "name"));
  });
}

hornbeam_status hornbeam_search_set_state(hornbeam_search* search, const void* state) {
  return change_position(__func__, search, HORNBEAM_BAD_POSITION,
                         [&](Engine& engine) { engine.set_state(required(state, "state")); });
}

hornbeam_status hornbeam_search_play(hornbeam_search* search, const char* move) {
  return change_position(__func__, search, HORNBEAM_ILLEGAL_MOVE,
                         [&](Engine& engine) { engine.play(required(move, "move")); });
}

hornbeam_status hornbeam_search_undo(hornbeam_search* search) {
  return change_position(__func__, search, HORNBEAM_ILLEGAL_MOVE,
                         [](Engine& engine) { engine.undo(); });
}

hornbeam_status hornbeam_search_position(hornbeam_search* search,
                                         const hornbeam_position** position) {
  return with_search(__func__, search, HORNBEAM_FAILED, [&] {
    required(position, "position");
    search->position = std::make_unique<PositionView>(search->engine->position());
    *position = search->position->get();
  });
}

hornbeam_status hornbeam_search_analyze(hornbeam_search* search, uint64_t visits, double seconds,
                                        hornbeam_progress progress, void* user,
                                        const hornbeam_report** report) {
  return run(__func__, search, /*chooses=*/false, {visits, seconds, progress, user}, report);
}

hornbeam_status hornbeam_search_choose(hornbeam_search* search, uint64_t visits, double seconds,
                                       hornbeam_progress progress, void* user,
                                       const hornbeam_report** report) {
  return run(__func__, search, /*chooses=*/true, {visits, seconds, progress, user}, report);
}

hornbeam_status hornbeam_search_stop(hornbeam_search* search) {
  return guarded(__func__, HORNBEAM_FAILED,
                 [&] { required(search, "search")->stop_source().request_stop(); });
}
