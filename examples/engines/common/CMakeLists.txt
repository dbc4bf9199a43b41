# The Python module links these too. Hidden symbols keep that from costing any speed.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# The back ends, compiled once for the programs and the tests.
add_library(hornbeam_kernels STATIC backends/cpu.cpp backends/reference.cpp)
target_link_libraries(hornbeam_kernels PUBLIC hornbeam::nn)
# Optimised also in a debug build, or nothing can run.
if(HORNBEAM_SANITIZE)
  target_compile_options(hornbeam_kernels PRIVATE -O1)
else()
  target_compile_options(hornbeam_kernels PRIVATE -O3)
endif()

# What hornbeam-chess and hornbeam-go share. None of it is hot, and parsing the headers is most of
# the cost, so it is built lightly optimised and, but for CLI11, as one translation unit.
add_library(hornbeam_tools STATIC unity.cpp cli/program.cpp)
set_source_files_properties(cli/program.cpp PROPERTIES COMPILE_OPTIONS -O0
                            COMPILE_DEFINITIONS HORNBEAM_VERSION="${PROJECT_VERSION}")
target_compile_options(hornbeam_tools PRIVATE ${hornbeam_light_optimisation})
target_include_directories(hornbeam_tools PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_include_directories(hornbeam_tools SYSTEM PUBLIC ${HORNBEAM_FMT_INCLUDE_DIR})
target_compile_definitions(hornbeam_tools PUBLIC FMT_HEADER_ONLY)
target_link_libraries(hornbeam_tools PUBLIC hornbeam_kernels nlohmann_json::nlohmann_json
                                     PRIVATE CLI11::CLI11)

# Apart from the rest, because the system's headers define macros.
if(WIN32)
  set(system_sources system/console_windows.cpp match/process_windows.cpp)
else()
  set(system_sources system/console_posix.cpp match/process_posix.cpp)
endif()
target_sources(hornbeam_tools PRIVATE ${system_sources})

# Apart from the rest, because unpacking the input planes is hot.
target_sources(hornbeam_tools PRIVATE backends/onnx.cpp)
if(NOT HORNBEAM_SANITIZE)
  set_source_files_properties(backends/onnx.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()
if(hornbeam_onnx_MISSING)
  message(STATUS "ONNX Runtime: not found; building without --backend onnx")
else()
  message(STATUS "ONNX Runtime: found ${HORNBEAM_ONNXRUNTIME_LIBRARY}")
  target_link_libraries(hornbeam_tools PRIVATE hornbeam::onnx)
  set_property(SOURCE backends/onnx.cpp PROPERTY COMPILE_DEFINITIONS HORNBEAM_WITH_ONNX)
endif()

include(backends/cuda.cmake)
