# The programs' parts, called from C++.
hornbeam_add_test(programs LIBRARIES hornbeam_go_engine)
