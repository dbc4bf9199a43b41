# The engines are linked for their compiled searches, and for the built-in Go network.
hornbeam_add_test(play FOLDERS chess go LIBRARIES hornbeam_chess_engine hornbeam_go_engine)

add_subdirectory(selfplay)
