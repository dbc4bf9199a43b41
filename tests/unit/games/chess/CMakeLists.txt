hornbeam_add_test(chess REFERENCE OPTIMISED)
