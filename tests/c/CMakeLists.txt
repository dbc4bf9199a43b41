# The C interface, from C and from Python.
enable_language(C)

add_executable(test-c main.c networks.c own_game.c)
target_link_libraries(test-c PRIVATE hornbeam::c)
# The sanitizers' part for C++ must be in the program, since a shared library gets none.
set_target_properties(test-c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX
                                        RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:hornbeam_c>)
target_compile_options(test-c PRIVATE "$<$<C_COMPILER_ID:GNU,Clang>:-Wall;-Wextra;-Wpedantic;-Werror>")
add_test(NAME c COMMAND test-c)
set_tests_properties(c PROPERTIES TIMEOUT 600)

if(HORNBEAM_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME c.python COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_ctypes.py)
  set_tests_properties(c.python PROPERTIES TIMEOUT 600
                       ENVIRONMENT HORNBEAM_C_LIBRARY=$<TARGET_FILE:hornbeam_c>)
endif()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND HORNBEAM_INSTALL AND UNIX)
  add_test(NAME c.installed
           COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
                   -DWORK=${CMAKE_CURRENT_BINARY_DIR}/installed -DLIBDIR=${CMAKE_INSTALL_LIBDIR}
                   -DCOMPILER=${CMAKE_C_COMPILER} -DPKG_CONFIG=${PKG_CONFIG_EXECUTABLE}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/installed.cmake)
endif()
