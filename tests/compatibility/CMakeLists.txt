# What programs and files of earlier releases rely on. Add to these files, and change nothing in them.
if(NOT HORNBEAM_SANITIZE)
  hornbeam_add_test(compatibility LIBRARIES hornbeam_test_backends)
  target_compile_definitions(test-compatibility PRIVATE
                             HORNBEAM_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
  if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(manual)
  endif()
endif()
