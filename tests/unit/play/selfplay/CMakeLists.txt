hornbeam_add_test(training LIBRARIES hornbeam_test_backends LABELS threads)
target_include_directories(test-training PRIVATE ${PROJECT_SOURCE_DIR}/examples)

# The manual's C++ listing is compiled as it stands.
hornbeam_extract_listings(docs/reference/selfplay.md listings)
target_include_directories(test-training SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
