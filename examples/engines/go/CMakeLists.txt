# A library, so that the tests can reach its parts. It is one translation unit, so the search and the
# rules exist at one level of optimisation, and the linker has no slower copy to choose.
add_library(hornbeam_go_engine STATIC
  adapter.cpp compiled_search.cpp diagram.cpp json_position.cpp program.cpp
  analysis/analysis.cpp analysis/job.cpp analysis/query.cpp analysis/scheduler.cpp
  commands/agreement.cpp commands/gtp_client.cpp commands/match.cpp commands/raw_network.cpp
  commands/training.cpp
  gtp/game.cpp gtp/game_clock.cpp gtp/gtp.cpp gtp/judge.cpp gtp/move.cpp gtp/request.cpp
  gtp/search.cpp gtp/session.cpp gtp/settings.cpp
  katago/arguments.cpp katago/commands.cpp katago/config.cpp katago/position_hash.cpp
  options/inert_keys.cpp options/options.cpp options/page.cpp options/parameters.cpp
  options/search_parameters.cpp
  search/evaluators.cpp search/findings.cpp search/human_visits.cpp search/root.cpp)
set_target_properties(hornbeam_go_engine PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(hornbeam_go_engine PUBLIC hornbeam_tools)
hornbeam_bundle_network(hornbeam_go_engine go.safetensors hornbeam::go_engine::built_in_network)

add_executable(hornbeam-go main.cpp)
target_link_libraries(hornbeam-go PRIVATE hornbeam_go_engine)
if(HORNBEAM_INSTALL)
  install(TARGETS hornbeam-go)
  set_property(TARGET hornbeam-go APPEND PROPERTY INSTALL_RPATH ${hornbeam_onnx_LIBRARY_DIR})
endif()
