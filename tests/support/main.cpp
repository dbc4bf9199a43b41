#include <iostream>
#include <string>
#include <vector>

#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_case_info.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>

using Listener = Catch::EventListenerBase;
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>

using Listener = Catch::TestEventListenerBase;
#endif

namespace {

/// Finds cases that pass having checked nothing. Catch2's `--warn NoAssertions` would also refuse
/// a section that only sets up the checks after it.
struct IdleCases : Listener {
  using Listener::Listener;

  void testCaseStarting(const Catch::TestCaseInfo& info) override {
    any_ran = true;
    names.push_back(info.name);
  }
  void testCaseEnded(const Catch::TestCaseStats& stats) override {
    if (stats.totals.assertions.total() > 0) names.pop_back();
  }
  void testRunEnded(const Catch::TestRunStats& /*stats*/) override {
    if (!any_ran) std::cerr << "No case was run.\n";
    for (const std::string& name : names) std::cerr << "No assertion in: " << name << '\n';
    found = !any_ran || !names.empty();
  }

  static inline bool found = false;
  bool any_ran = false;
  std::vector<std::string> names;
};

}  // namespace

CATCH_REGISTER_LISTENER(IdleCases)

int main(int argc, char** argv) {
  const int status = Catch::Session().run(argc, argv);
  return status == 0 && IdleCases::found ? 1 : status;
}
