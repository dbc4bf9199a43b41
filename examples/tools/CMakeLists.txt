# The Python module links these too. Hidden symbols keep that from costing any speed.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# The back ends, compiled once for the programs and the tests.
add_library(hornbeam_kernels STATIC backend_cpu.cpp backend_reference.cpp)
target_link_libraries(hornbeam_kernels PUBLIC hornbeam::nn)
# Optimised also in a debug build, or nothing can run.
if(HORNBEAM_SANITIZE)
  target_compile_options(hornbeam_kernels PRIVATE -O1)
else()
  target_compile_options(hornbeam_kernels PRIVATE -O3)
endif()

# What hornbeam-chess and hornbeam-go share. None of it is hot, and parsing the headers is most of
# the cost, so it is built lightly optimised and, but for CLI11, as one translation unit.
add_library(hornbeam_tools STATIC
  analyze.cpp backends.cpp bench.cpp config.cpp cores.cpp destination.cpp eval.cpp help.cpp
  interrupt.cpp json.cpp line_reader.cpp program.cpp
  progress_bar.cpp selfplay.cpp selftest.cpp selftest_random.cpp settings.cpp stored_games.cpp
  terminal.cpp tune.cpp words.cpp
  match/child.cpp match/client.cpp match/command.cpp match/contestant.cpp match/engine_files.cpp
  match/journal.cpp match/standings.cpp)
set_target_properties(hornbeam_tools PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(program.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0
                            COMPILE_DEFINITIONS HORNBEAM_VERSION="${PROJECT_VERSION}")
target_compile_options(hornbeam_tools PRIVATE ${hornbeam_light_optimisation})
target_include_directories(hornbeam_tools PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_include_directories(hornbeam_tools SYSTEM PUBLIC ${HORNBEAM_FMT_INCLUDE_DIR})
target_compile_definitions(hornbeam_tools PUBLIC FMT_HEADER_ONLY)
target_link_libraries(hornbeam_tools PUBLIC hornbeam_kernels nlohmann_json::nlohmann_json
                                     PRIVATE CLI11::CLI11)

# Apart from the rest, because the system's headers define macros.
if(WIN32)
  set(system_sources console_windows.cpp match/process_windows.cpp)
else()
  set(system_sources console_posix.cpp match/process_posix.cpp)
endif()
target_sources(hornbeam_tools PRIVATE ${system_sources})
set_source_files_properties(${system_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Apart from the rest, because unpacking the input planes is hot.
target_sources(hornbeam_tools PRIVATE backend_onnx.cpp)
set_source_files_properties(backend_onnx.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(NOT HORNBEAM_SANITIZE)
  set_source_files_properties(backend_onnx.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()
if(hornbeam_onnx_MISSING)
  message(STATUS "ONNX Runtime: not found; building without --backend onnx")
else()
  message(STATUS "ONNX Runtime: found ${HORNBEAM_ONNXRUNTIME_LIBRARY}")
  target_link_libraries(hornbeam_tools PRIVATE hornbeam::onnx)
  set_property(SOURCE backend_onnx.cpp PROPERTY COMPILE_DEFINITIONS HORNBEAM_WITH_ONNX)
endif()

include(cuda.cmake)
