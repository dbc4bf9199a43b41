hornbeam_add_test(lc0 REFERENCE LIBRARIES hornbeam_test_backends)
# The writer of random networks is shared with the benchmarks.
target_include_directories(test-lc0 PRIVATE ${PROJECT_SOURCE_DIR}/bench)
