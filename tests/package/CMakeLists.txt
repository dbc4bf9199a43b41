# The library as outside projects use it. These run CMake and the compiler, so sanitizers add nothing.
if(HORNBEAM_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

foreach(way IN ITEMS installed fetched)
  add_test(NAME package.${way}
           COMMAND ${CMAKE_COMMAND} -DWAY=${way} -DSOURCE=${PROJECT_SOURCE_DIR}
                   -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${way} "-DGENERATOR=${CMAKE_GENERATOR}"
                   -DCOMPILER=${CMAKE_CXX_COMPILER} "-DPREFIXES=${CMAKE_PREFIX_PATH}"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/consume.cmake)
endforeach()

add_test(NAME package.compiler-messages
         COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cmake)

add_test(NAME package.single-header
         COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                 -DWORK=${CMAKE_CURRENT_BINARY_DIR}/single-header
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/single_header.cmake)

add_test(NAME package.public-only
         COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/public_only.cmake)

add_test(NAME own-rule COMMAND own-rule)
set_tests_properties(own-rule PROPERTIES PASS_REGULAR_EXPRESSION "^column 4:")

# tests/unit/search compares these three rules with naive twins.
foreach(example IN ITEMS own-backup own-data own-policy)
  add_test(NAME ${example} COMMAND ${example})
endforeach()

add_test(NAME own-loop COMMAND own-loop)
set_tests_properties(own-loop PROPERTIES PASS_REGULAR_EXPRESSION
                     "^X won [1-9][0-9]? of 32 games, in batches of up to 32 leaves")

# Random play seldom gets beyond 256.
add_test(NAME twenty48 COMMAND twenty48 1 40)
set_tests_properties(twenty48 PROPERTIES PASS_REGULAR_EXPRESSION "^best tile (512|1024|2048);")

add_test(NAME latent-model COMMAND latent-model)
set_tests_properties(latent-model PROPERTIES PASS_REGULAR_EXPRESSION
                     "^pushes -1 .* to .0[.]0[0-4], expecting 9[.][0-9]+\n$")

add_test(NAME pig COMMAND pig)
set_tests_properties(pig PROPERTIES PASS_REGULAR_EXPRESSION
                     "^(Rollouts won [0-6] of 6 games[^\n]*\n)+$")

# Self-play would find its games done, if they were left from an earlier run.
set(games ${CMAKE_CURRENT_BINARY_DIR}/own-network-games)
add_test(NAME own-network.clean COMMAND ${CMAKE_COMMAND} -E rm -rf ${games})
set_tests_properties(own-network.clean PROPERTIES FIXTURES_SETUP own-network)
add_test(NAME own-network COMMAND own-network
         ${PROJECT_SOURCE_DIR}/tests/compatibility/samples/1/experiment/best.safetensors ${games})
set_tests_properties(own-network PROPERTIES FIXTURES_REQUIRED own-network
                     PASS_REGULAR_EXPRESSION "^X plays column 1.*The window holds 4 games")

add_subdirectory(manual)
