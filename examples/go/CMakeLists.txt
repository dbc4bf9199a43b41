# The search and the evaluators, optimised fully.
add_library(hornbeam_go_hot OBJECT evaluators.cpp)
target_link_libraries(hornbeam_go_hot PUBLIC hornbeam_tools)
hornbeam_bundle_network(hornbeam_go_hot go.safetensors hornbeam::go_engine::built_in_network)

# The protocols. Parsing the headers is most of their cost, so they are one translation unit.
add_library(hornbeam_go_protocols OBJECT
  adapter.cpp agreement.cpp analysis.cpp diagram.cpp findings.cpp game_clock.cpp gtp.cpp
  gtp_client.cpp gtp_game.cpp gtp_judge.cpp gtp_move.cpp gtp_request.cpp gtp_search.cpp
  gtp_session.cpp gtp_settings.cpp human_visits.cpp inert_keys.cpp job.cpp json_position.cpp
  katago_arguments.cpp katago_commands.cpp katago_config.cpp match.cpp options.cpp options_page.cpp
  parameters.cpp position_hash.cpp program.cpp query.cpp raw_network.cpp root.cpp scheduler.cpp
  search_parameters.cpp training.cpp)
set_target_properties(hornbeam_go_protocols PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(hornbeam_go_protocols PRIVATE ${hornbeam_light_optimisation})
target_link_libraries(hornbeam_go_protocols PUBLIC hornbeam_tools)

# Of an inline function that both have, the linker keeps the first copy, so the order matters.
add_executable(hornbeam-go main.cpp)
target_link_libraries(hornbeam-go PRIVATE hornbeam_go_hot hornbeam_go_protocols)
if(HORNBEAM_INSTALL)
  install(TARGETS hornbeam-go)
  set_property(TARGET hornbeam-go APPEND PROPERTY INSTALL_RPATH ${hornbeam_onnx_LIBRARY_DIR})
endif()
