# What the wheel ships so that a game in C++ can be built against it: the headers, and a CMake package.

set(core ${PROJECT_SOURCE_DIR}/examples/python/core)
set(package_headers compiled_state.hpp package.hpp package_interface.hpp rules.hpp)
list(TRANSFORM package_headers PREPEND ${core}/)

# The headers that declare whatever passes between the module and a game. A game that was built
# with others is refused.
file(GLOB shared_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/hornbeam/core/*.hpp)
foreach(name IN ITEMS encoder encoding graph session signature value_layout)
  list(APPEND shared_headers ${PROJECT_SOURCE_DIR}/include/hornbeam/nn/${name}.hpp)
endforeach()
set(hashes "")
foreach(header IN LISTS shared_headers package_headers)
  file(SHA256 ${header} hash)
  string(APPEND hashes ${hash})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
endforeach()
string(SHA256 hash ${hashes})
string(SUBSTRING ${hash} 0 12 hash)
set(hornbeam_headers hornbeam-${PROJECT_VERSION}+${hash})
target_compile_definitions(_core PRIVATE HORNBEAM_HEADERS="${hornbeam_headers}")

# That of an extension module for any version of Python.
if(WIN32)
  set(hornbeam_library_suffix .pyd)
else()
  set(hornbeam_library_suffix .so)
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/game-package-config.cmake for-games/hornbeam-config.cmake @ONLY)

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/for-games/hornbeam-config.cmake
        DESTINATION hornbeam/cmake COMPONENT python)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/hornbeam DESTINATION hornbeam/include COMPONENT python)
install(FILES ${package_headers} DESTINATION hornbeam/include/python/core COMPONENT python)
