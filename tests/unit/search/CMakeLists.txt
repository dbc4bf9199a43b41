hornbeam_add_test(search REFERENCE LABELS threads)

hornbeam_add_subdirectories()
