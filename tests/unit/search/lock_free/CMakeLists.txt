hornbeam_add_test(lock-free LABELS threads)
