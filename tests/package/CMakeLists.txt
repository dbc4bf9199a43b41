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

add_test(NAME own-rule COMMAND own-rule)
set_tests_properties(own-rule PROPERTIES PASS_REGULAR_EXPRESSION "^column 4:")

add_subdirectory(manual)
