#include "engines/go/analysis/memory_pool.hpp"

#include <optional>

#include "support/catch.hpp"

namespace memory_pool_tests {
using hornbeam::go_engine::MemoryPool;

std::size_t fully_grown(MemoryPool::Share& share) {
  while (share.grow()) {
  }
  return share.bytes();
}

TEST_CASE("idle memory is lent, the sum stays within the budget, and a loan comes back") {
  MemoryPool pool(1600, 4);
  std::optional<MemoryPool::Share> lone(pool);
  CHECK(fully_grown(*lone) == 1300);
  MemoryPool::Share second(pool);
  MemoryPool::Share third(pool);
  CHECK(fully_grown(second) == 100);
  lone.reset();
  CHECK(fully_grown(second) == 700);
  CHECK(fully_grown(third) == 700);
}

}  // namespace memory_pool_tests
