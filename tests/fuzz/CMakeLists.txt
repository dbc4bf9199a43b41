option(HORNBEAM_FUZZ "Build a libFuzzer program for each parser; needs clang" OFF)

set(libraries hornbeam_chess_engine hornbeam_go_engine)
# The writers of random networks are shared with the benchmarks.
set(includes ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/bench)

if(NOT HORNBEAM_FUZZ)
  # Runs every target on its seeds and on what fuzzing has found, so that none can rot.
  hornbeam_add_test(fuzz LIBRARIES ${libraries})
  target_include_directories(test-fuzz PRIVATE ${includes})
  return()
endif()

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "HORNBEAM_FUZZ needs clang: add -DCMAKE_CXX_COMPILER=clang++-19.")
endif()

add_library(hornbeam_fuzzed INTERFACE)
target_compile_options(hornbeam_fuzzed INTERFACE -O1 -g1 -fno-sanitize-recover=all
                                                 -fsanitize=fuzzer-no-link,address,undefined)
target_compile_definitions(hornbeam_fuzzed INTERFACE _GLIBCXX_ASSERTIONS)
target_link_options(hornbeam_fuzzed INTERFACE -fsanitize=address,undefined)
# Through this one, all parsers of the programs are instrumented.
target_link_libraries(hornbeam_tools PUBLIC hornbeam_fuzzed)

file(GLOB headers CONFIGURE_DEPENDS targets/*.hpp)
foreach(header IN LISTS headers)
  cmake_path(GET header STEM name)
  add_executable(fuzz-${name} driver/driver.cpp)
  target_compile_definitions(fuzz-${name} PRIVATE FUZZ_TARGET=${name} FUZZ_HEADER="${header}")
  target_include_directories(fuzz-${name} PRIVATE ${includes})
  target_link_libraries(fuzz-${name} PRIVATE hornbeam_fuzzed hornbeam::nn)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endforeach()
foreach(name IN ITEMS config gtp json notation)
  target_link_libraries(fuzz-${name} PRIVATE ${libraries})
endforeach()
