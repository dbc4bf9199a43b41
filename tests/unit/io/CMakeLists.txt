hornbeam_add_test(io)
