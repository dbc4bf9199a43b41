hornbeam_add_test(nn LIBRARIES hornbeam_test_backends)

hornbeam_add_subdirectories()
