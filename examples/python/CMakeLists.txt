# The extension module. `pip install .` configures the project with this option.
if(NOT HORNBEAM_BUILD_PYTHON)
  return()
endif()
set(HORNBEAM_PYTHON_GAMES "" CACHE STRING "Further .cpp files that register games, by absolute path")

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

# The games know nothing of Python, and the module nothing of any game: it reaches searches, rules
# and encoders through the virtual functions of any_game.hpp, so it needs little optimisation.
add_library(hornbeam_python_games OBJECT
  core/chess.cpp core/go.cpp core/model_searches.cpp core/run_time_games.cpp core/small_games.cpp
  ${HORNBEAM_PYTHON_GAMES})
target_link_libraries(hornbeam_python_games PUBLIC hornbeam_tools)
target_compile_options(hornbeam_python_games PRIVATE -O2)
set_target_properties(hornbeam_python_games PROPERTIES POSITION_INDEPENDENT_CODE ON
                      CXX_VISIBILITY_PRESET hidden)

# g++ 12 takes the empty `gumbel` of a game's default options for one that is not initialised.
set_source_files_properties(core/small_games.cpp core/run_time_games.cpp PROPERTIES COMPILE_OPTIONS
                            $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

# The tests' own game would take longer to optimise than to play.
set_source_files_properties(${PROJECT_SOURCE_DIR}/tests/python/games/orchard.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS NOMINSIZE core/module.cpp)
target_compile_options(_core PRIVATE -O1)
target_link_libraries(_core PRIVATE hornbeam_python_games)
set_property(TARGET _core APPEND PROPERTY INSTALL_RPATH ${hornbeam_onnx_LIBRARY_DIR})

install(TARGETS _core LIBRARY DESTINATION hornbeam COMPONENT python)
install(FILES ../engines/chess/chess.safetensors ../engines/go/go.safetensors
        DESTINATION hornbeam/networks COMPONENT python OPTIONAL)

include(${PROJECT_SOURCE_DIR}/cmake/game-packages.cmake)
