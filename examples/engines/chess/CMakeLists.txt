# A library, so that the tests can reach its parts. It is one translation unit, so the search and the
# rules exist at one level of optimisation, and the linker has no slower copy to choose.
add_library(hornbeam_chess_engine STATIC unity.cpp)
target_link_libraries(hornbeam_chess_engine PUBLIC hornbeam_tools)
hornbeam_bundle_network(hornbeam_chess_engine chess.safetensors
                        hornbeam::chess_engine::built_in_network)

# Apart from the rest, which is the longest step of a build. It only handles text.
target_sources(hornbeam_chess_engine PRIVATE annotated_pgn.cpp)
set_source_files_properties(annotated_pgn.cpp PROPERTIES COMPILE_OPTIONS
                            ${hornbeam_light_optimisation})

add_executable(hornbeam-chess main.cpp)
target_link_libraries(hornbeam-chess PRIVATE hornbeam_chess_engine)
hornbeam_install_program(hornbeam-chess)

# Apart from the rest, so that a program can be linked without Fathom, often a shared library.
option(HORNBEAM_CHESS_TABLEBASES "Let hornbeam-chess read Syzygy tables, if Fathom is found" ON)
target_sources(hornbeam_chess_engine PRIVATE tablebases.cpp)
if(HORNBEAM_CHESS_TABLEBASES AND NOT hornbeam_syzygy_MISSING)
  message(STATUS "Fathom: found ${HORNBEAM_FATHOM_LIBRARY}")
  target_link_libraries(hornbeam_chess_engine PRIVATE hornbeam::syzygy)
  set_property(SOURCE tablebases.cpp PROPERTY COMPILE_DEFINITIONS HORNBEAM_WITH_FATHOM)
  cmake_path(GET HORNBEAM_FATHOM_LIBRARY PARENT_PATH fathom_folder)
  if(NOT fathom_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    set_property(TARGET hornbeam-chess APPEND PROPERTY INSTALL_RPATH ${fathom_folder})
  endif()
else()
  message(STATUS "Fathom: not found or not wanted; building hornbeam-chess without tablebases")
endif()
