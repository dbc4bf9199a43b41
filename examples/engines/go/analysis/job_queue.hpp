#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hornbeam::go_engine {

/// The jobs that a `terminate` names. A field that is absent matches every job.
struct JobFilter {
  std::optional<std::string> id{};
  std::optional<std::set<std::size_t>> turns{};

  [[nodiscard]] bool matches(const std::string& job_id, std::size_t turn) const {
    return (!id || *id == job_id) && (!turns || turns->contains(turn));
  }
};

/// Jobs that have not started, by priority and then by arrival. They are indexed by id and turn, so
/// that taking some out does not visit the others. A job's `query()` must outlive a move of the
/// job.
template <class Job>
class JobQueue {
 public:
  [[nodiscard]] bool empty() const { return jobs_.empty(); }

  void push(std::int64_t priority, Job job) {
    // The complement puts high priorities first, and unlike negation it cannot overflow.
    const Place place{~priority, arrivals_++};
    for (const Key& key : keys_of(jobs_.emplace(place, std::move(job)).first->second)) {
      index_.emplace(key, place);
    }
  }

  Job pop() { return take(jobs_.begin()->first); }

  /// In the order in which they would have started.
  std::vector<Job> take_all(const JobFilter& filter) {
    std::set<Place> places;
    const auto find = [&](std::optional<std::size_t> turn) {
      const std::pair<Key, Place> least{Key{filter.id, turn}, Place{INT64_MIN, 0}};
      for (auto entry = index_.lower_bound(least);
           entry != index_.end() && entry->first == least.first; ++entry) {
        places.insert(entry->second);
      }
    };
    if (filter.turns) {
      for (const std::size_t turn : *filter.turns) find(turn);
    } else {
      find(std::nullopt);
    }
    std::vector<Job> taken;
    taken.reserve(places.size());
    for (const Place& place : places) taken.push_back(take(place));
    return taken;
  }

 private:
  using Place = std::pair<std::int64_t, std::uint64_t>;
  using Key = std::pair<std::optional<std::string_view>, std::optional<std::size_t>>;

  /// One for each form of filter.
  static std::array<Key, 4> keys_of(const Job& job) {
    const std::string_view id = job.query().id;
    return {Key{id, job.turn()}, Key{id, std::nullopt}, Key{std::nullopt, job.turn()}, Key{}};
  }

  Job take(Place place) {
    auto node = jobs_.extract(place);
    for (const Key& key : keys_of(node.mapped())) index_.erase({key, place});
    return std::move(node.mapped());
  }

  std::map<Place, Job> jobs_;
  std::set<std::pair<Key, Place>> index_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace hornbeam::go_engine
