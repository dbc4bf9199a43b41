# The wheel has this as hornbeam/cmake/hornbeam-config.cmake. scikit-build-core looks for packages
# in site-packages, so `find_package(hornbeam CONFIG)` needs no hint.

# hornbeam_add_game(NAME SOURCE...) builds and installs the library that an entry point in the group
# `hornbeam.games` calls NAME. One source includes <python/core/package.hpp>.
function(hornbeam_add_game name)
  add_library(${name} MODULE ${ARGN})
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_include_directories(${name} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../include")
  target_compile_definitions(${name} PRIVATE HORNBEAM_HEADERS="@hornbeam_headers@")
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX @hornbeam_library_suffix@
                        CXX_VISIBILITY_PRESET hidden CXX_SCAN_FOR_MODULES OFF)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # A missing definition is then an error here, and not when the game is first used.
    target_link_options(${name} PRIVATE LINKER:--no-undefined)
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION .)
endfunction()
