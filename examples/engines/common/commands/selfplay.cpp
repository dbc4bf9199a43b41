#include "engines/common/commands/selfplay.hpp"

#include <algorithm>
#include <array>
#include <iostream>
#include <memory>
#include <utility>

#ifndef _WIN32
#include <unistd.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "engines/common/io/text.hpp"
#include "engines/common/json.hpp"
#include "engines/common/system/interrupt.hpp"
#include "engines/common/system/progress_bar.hpp"

namespace hornbeam::tools {
namespace {

struct SelfplayRequest {
  SelfplayPlan plan{};
  std::string out{};
  bool json = false;
};

std::string worker_name() {
#ifdef _WIN32
  const char* name = std::getenv("COMPUTERNAME");
  return name != nullptr ? name : "unknown";
#else
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return std::string(name.data()) + ':' + std::to_string(getpid());
#endif
}

std::vector<Flag> selfplay_game_flags(SelfplayPlan& plan) {
  SelfplayOptions& options = plan.options;
  return {
      integer_flag("games", "N", "Play until the folder holds so many games", options.games, 0,
                   INT64_MAX / 2),
      integer_flag("first-game", "N", "Play the games numbered from N, whatever the folder holds",
                   options.first_game, 0, INT64_MAX / 2),
      integer_flag("max-moves", "N", "The most moves in a game, of both players together",
                   options.max_moves, 1, 20'000),
      text_flag("book", "FILE", "Openings to start from, as for match (default: none)", plan.book),
      integer_flag("opening-plies", "N",
                   "The most moves to take from a line of the book (default: all)",
                   plan.opening_plies, 0, INT64_MAX / 2),
      integer_flag("parallel", "N", "The most games to play at once", options.parallel, 1,
                   1 << 20)};
}

std::vector<Flag> exploration_flags(SelfplayOptions& options) {
  return {
      integer_flag(
          "fast-visits", "N",
          "Search most moves with only N visits, and do not train on those; 0 searches all in full",
          options.fast_visits, 0, INT32_MAX),
      real_flag("full-share", "X",
                "With --fast-visits: the share of moves that are searched in full",
                options.full_share, 0, 1),
      real_flag("noise", "X", "The share of Dirichlet noise in the root's priors", options.noise, 0,
                1),
      real_flag("noise-alpha", "X",
                "The noise's alpha; 0 takes 10 divided by the number of legal moves",
                options.noise_alpha, 0, 1e7),
      real_flag("temperature", "X", "The temperature for choosing the first moves",
                options.temperature, 0, 100),
      integer_flag("temperature-moves", "N", "How many moves have that temperature",
                   options.temperature_moves, 0, INT32_MAX),
      real_flag("final-temperature", "X", "The temperature for later moves; 0 plays the best",
                options.final_temperature, 0, 100)};
}

std::vector<Flag> selfplay_flags(SelfplayRequest& request) {
  SelfplayOptions& options = request.plan.options;
  std::vector<Flag> flags;
  add_group(
      flags, "Output",
      {required(text_flag("out", "DIR", "The folder for the chunks, which are files of games",
                          request.out)),
       integer_flag("chunk-games", "N", "The most games in a chunk", options.chunk_games, 1,
                    1 << 20),
       integer_flag("generation", "N",
                    "The generation to record in the chunks (default: the network's)",
                    request.plan.generation, 0, INT64_MAX / 2),
       text_flag("worker", "TEXT", "The name to record in the chunks (default: host and process)",
                 options.worker),
       switch_flag("json", "Give the summary as one line of JSON", request.json)});
  add_group(flags, "Games", selfplay_game_flags(request.plan));
  add_group(flags, "Exploration", exploration_flags(options));
  add_group(
      flags, "Resignation",
      {real_flag("resign-threshold", "X", "Resign below this value, from -1 to 0; -1 never resigns",
                 options.resign_threshold, -1, 0),
       integer_flag("resign-moves", "N", "For how many turns in a row the value must be that low",
                    options.resign_moves, 1, 1000),
       real_flag("playthrough", "X",
                 "The share of games played without resignation, to check the threshold",
                 options.playthrough, 0, 1)});
  return flags;
}

double per_second(std::uint64_t count, const SelfplayProgress& now) {
  return static_cast<double>(count) / std::max(now.elapsed.count(), 1e-9);
}

/// A bar on a terminal; elsewhere a line now and then.
class SelfplayDisplay {
 public:
  explicit SelfplayDisplay(std::uint64_t total) : total_(total) {}

  void show(const SelfplayProgress& now) {
    if (now.elapsed - shown_at_ < Seconds(bar_.live() ? 0.2 : 10)) return;
    shown_at_ = now.elapsed;
    const std::uint64_t done = std::min(now.games + now.waiting, total_);
    // Without a network, the positions that count are those of the games.
    const std::uint64_t positions = now.evaluations > 0 ? now.evaluations : now.moves;
    std::string rest = " games  " + grouped(per_second(positions, now)) + " positions/s";
    if (now.played > 0)
      rest += "  " + duration_text(now.elapsed * (total_ - done) / now.played) + " left";
    if (bar_.live()) return bar_.draw(done, total_, rest);
    std::cerr << std::to_string(done) + '/' + std::to_string(total_) + rest + '\n';
  }

  void say(const std::string& message) const {
    bar_.clear();
    std::cerr << message + '\n';
  }

 private:
  std::uint64_t total_;
  ProgressBar bar_;
  Seconds shown_at_{};
};

void print_selfplay_json(const SelfplayProgress& done, const Store& store) {
  print_json({{"games", store.games()},
              {"positions", store.positions()},
              {"chunks", store.chunks().size()},
              {"refused_chunks", store.refused()},
              {"played", done.played},
              {"moves", done.moves},
              {"evaluations", done.evaluations},
              {"cache_hits", done.cache_hits},
              {"batches", done.batches},
              {"seconds", done.elapsed.count()},
              {"evaluations_per_second", per_second(done.evaluations, done)},
              {"resignations", done.resignations},
              {"checked_resignations", done.checked_resignations},
              {"false_resignations", done.false_resignations},
              {"generation", done.generation}});
}

void print_selfplay_text(const SelfplayProgress& done, const Store& store) {
  std::cout << grouped(store.games()) << " games with " << grouped(store.positions())
            << " positions are in " << path_text(store.folder()) << "\nPlayed "
            << grouped(done.played) << " in " << duration_text(done.elapsed) << ", at "
            << grouped(per_second(done.evaluations, done)) << " evaluations a second\n";
  if (done.resignations + done.checked_resignations == 0) return;
  std::cout << "Resigned " << done.resignations << "; of " << done.checked_resignations
            << " that were played on, " << done.false_resignations << " were not lost\n";
}

/// Divides `--memory` between the cache and the games.
void share_memory(SelfplayPlan& plan) {
  Settings& settings = plan.settings;
  if (const std::size_t most = settings.memory_mb / 8; settings.cache_mb > most) {
    if (settings.cache_mb != Settings{}.cache_mb) {
      std::cerr << "Warning: the cache gets an eighth of --memory at most: " << most << " MB.\n";
    }
    settings.cache_mb = most;
  }
  // A thread takes about 1 MB besides its games, which a very small budget cannot pay many times.
  if (std::cmp_greater(settings.thread_count(), settings.memory_mb)) {
    settings.threads = static_cast<decltype(settings.threads)>(settings.memory_mb);
    std::cerr << "Warning: --memory allows " << settings.threads << " threads at most.\n";
  }
  // There are two caches while one network replaces another. The games' share does not follow
  // `--cache`, which must not change them.
  plan.options.memory_bytes = (settings.memory_mb << 20) / 4 * 3;
#ifdef __GLIBC__
  // Otherwise each thread's heap reserves 64 MB of address space.
  mallopt(M_ARENA_MAX, static_cast<int>(1 + settings.memory_mb / 256));
  // Once it has freed a tree, glibc would take the next ones from its heap. They would then land on
  // pages that others had touched, and stay resident beyond the budget.
  mallopt(M_MMAP_THRESHOLD, 128 << 10);
#endif
}

int run_selfplay(SelfplayRequest request, const std::string& game, const PlaySelf& play) {
  SelfplayPlan& plan = request.plan;
  SelfplayOptions& options = plan.options;
  const Settings& settings = plan.settings;
  require_backend(settings);
  share_memory(plan);
  options.seed = settings.seed;
  options.visits = settings.visits > 0 ? settings.visits : options.visits;
  options.gumbel = settings.methods.gumbel;
  options.threads = settings.thread_count();
  // Here a larger batch costs no strength.
  options.batch = settings.batch > 0 || settings.on_gpu() ? settings.batch : 32;
  if (options.worker.empty()) options.worker = worker_name();
  std::optional<Store> store;
  SelfplayProgress done;
  {
    SelfplayDisplay display(options.games);
    StopSource stop;
    plan.warn = [&](const std::string& message) { display.say(message); };
    options.stop = stop.get_token();
    options.progress = [&](const SelfplayProgress& now) {
      display.show(now);
      if (caught_interrupt() != 0) stop.request_stop();
    };
    done = play(plan, [&]() -> Store& {
      catch_interrupts();
      for (const auto& [name, origin] :
           store.emplace(game, to_path(request.out), StoreOptions{plan.warn}).chunks()) {
        plan.newest_generation = std::max(plan.newest_generation, origin.generation);
      }
      return *store;
    });
  }
  if (done.checked_resignations >= 20 && 20 * done.false_resignations > done.checked_resignations) {
    std::cerr << "Warning: more than 5% of the resignations are false. Lower --resign-threshold.\n";
  }
  request.json ? print_selfplay_json(done, *store) : print_selfplay_text(done, *store);
  return done.games >= options.games ? 0 : 128 + caught_interrupt();
}

}  // namespace

Command selfplay_command(const Settings& settings, const std::string& game,
                         const std::vector<Flag>& own_flags, PlaySelf play) {
  const auto request = std::make_shared<SelfplayRequest>();
  Command command{"selfplay", "Play games to train on, until a folder holds enough",
                  selfplay_flags(*request), [&settings, game, request, play = std::move(play)] {
                    request->plan.settings = settings;
                    return run_selfplay(*request, game, play);
                  }};
  command.flags.insert(command.flags.end(), own_flags.begin(), own_flags.end());
  return command;
}

}  // namespace hornbeam::tools
