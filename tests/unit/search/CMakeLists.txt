# The tests of core/ and eval/ search the same small games, which are then compiled once.
hornbeam_add_test(search FOLDERS ../core ../eval REFERENCE LABELS threads)

hornbeam_add_subdirectories()
