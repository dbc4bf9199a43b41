# The tests of core/ and eval/ search the same small games, which are then compiled once.
hornbeam_add_test(search FOLDERS ../core ../eval REFERENCE LABELS threads)
target_compile_definitions(test-search PRIVATE HORNBEAM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

hornbeam_add_subdirectories()
