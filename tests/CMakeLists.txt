find_package(Catch2 REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

add_library(hornbeam_test_main STATIC support/main.cpp)
target_include_directories(hornbeam_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hornbeam_test_main PUBLIC hornbeam::hornbeam Catch2::Catch2
                                                nlohmann_json::nlohmann_json)
target_compile_definitions(hornbeam_test_main
                           PUBLIC HORNBEAM_DEFAULT_REFERENCE_DIR="${PROJECT_SOURCE_DIR}/../shared")
target_compile_options(hornbeam_test_main PRIVATE -O0)
if(HORNBEAM_SANITIZE)
  target_compile_definitions(hornbeam_test_main PUBLIC HORNBEAM_SANITIZED)
endif()

# What the tests with the label `threads` need; CI runs those under ThreadSanitizer.
add_custom_target(threaded-tests)
if(HORNBEAM_SANITIZE STREQUAL "thread")
  set(left_out "~[serial]") # Long cases on one thread have no race to find.
endif()

# Builds test-<name> from the .cpp files of the current folder and of FOLDERS, as one translation
# unit: parsing the headers is most of the cost. With REFERENCE, the cases tagged [reference] form a
# second CTest entry, which is reported as skipped where the reference material is absent. OPTIMISED
# is for the few that would otherwise take longer to run than to optimise.
function(hornbeam_add_test name)
  cmake_parse_arguments(ARG "REFERENCE;OPTIMISED" "" "FOLDERS;LIBRARIES;LABELS" ${ARGN})
  list(TRANSFORM ARG_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${ARG_FOLDERS})
  add_executable(test-${name} ${sources})
  set_target_properties(test-${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(test-${name} PRIVATE hornbeam_test_main ${ARG_LIBRARIES})
  if(ARG_OPTIMISED)
    target_compile_options(test-${name} PRIVATE ${hornbeam_light_optimisation})
  else()
    target_compile_options(test-${name} PRIVATE -O0)
  endif()
  add_test(NAME ${name} COMMAND test-${name} "~[reference]~[.]${left_out}")
  set_tests_properties(${name} PROPERTIES LABELS "${ARG_LABELS}" TIMEOUT 600)
  if("threads" IN_LIST ARG_LABELS)
    add_dependencies(threaded-tests test-${name})
  endif()
  if(ARG_REFERENCE)
    add_test(NAME ${name}.reference COMMAND test-${name} "[reference]~[.]")
    set_tests_properties(${name}.reference PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
  endif()
endfunction()

# Writes the C++ blocks of a page to PAGE-1.inc, PAGE-2.inc, ... in the build folder, and lists them.
function(hornbeam_extract_listings page result)
  cmake_path(GET page STEM name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${page})
  file(READ ${PROJECT_SOURCE_DIR}/${page} text)
  set(files "")
  set(number 0)
  while(text MATCHES "```cpp\r?\n(([^`]|`[^`])*)```(.*)")
    set(listing "${CMAKE_MATCH_1}")
    set(text "${CMAKE_MATCH_3}")
    math(EXPR number "${number} + 1")
    file(CONFIGURE OUTPUT ${name}-${number}.inc CONTENT "@listing@" @ONLY)
    list(APPEND files ${CMAKE_CURRENT_BINARY_DIR}/${name}-${number}.inc)
  endwhile()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

hornbeam_add_subdirectories()
