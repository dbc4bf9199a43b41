hornbeam_add_test(katago REFERENCE LIBRARIES hornbeam_test_backends)
target_include_directories(test-katago PRIVATE ${PROJECT_SOURCE_DIR}/bench)
