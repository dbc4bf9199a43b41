hornbeam_add_test(go REFERENCE OPTIMISED)
