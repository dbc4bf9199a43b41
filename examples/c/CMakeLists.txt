# The C interface of include/hornbeam/hornbeam.h. It needs only what hornbeam::nn does.
include(${PROJECT_SOURCE_DIR}/cmake/bundle-network.cmake)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

set(kind SHARED)
if(EMSCRIPTEN)
  set(kind STATIC)
endif()
add_library(hornbeam_c ${kind} api.cpp games.cpp)
add_library(hornbeam::c ALIAS hornbeam_c)
set_target_properties(hornbeam_c PROPERTIES
  OUTPUT_NAME hornbeam EXPORT_NAME c DEFINE_SYMBOL HORNBEAM_C_EXPORTS
  VERSION ${PROJECT_VERSION} SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(hornbeam_c PRIVATE ${PROJECT_SOURCE_DIR}/examples
                           PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(hornbeam_c PRIVATE hornbeam::nn)
target_compile_options(hornbeam_c PRIVATE $<$<CXX_COMPILER_ID:MSVC>:/bigobj>)
hornbeam_bundle_network(hornbeam_c ../engines/chess/chess.safetensors
                        hornbeam::c::bundled_chess_network)
hornbeam_bundle_network(hornbeam_c ../engines/go/go.safetensors hornbeam::c::bundled_go_network)
if(TARGET hornbeam_kernels)
  target_link_libraries(hornbeam_c PRIVATE hornbeam_kernels)
else()
  target_sources(hornbeam_c PRIVATE ../engines/common/backends/cpu.cpp)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Hidden visibility leaves out the standard library's templates, which a host might replace.
  file(CONFIGURE OUTPUT exports.map CONTENT "{ global: hornbeam_*; local: *; };\n")
  target_link_options(hornbeam_c PRIVATE
                      LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
endif()

if(HORNBEAM_INSTALL)
  # By relative paths, so that it holds for any prefix.
  file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(hornbeam.pc.in hornbeam.pc @ONLY)
  install(TARGETS hornbeam_c EXPORT hornbeam-targets
          LIBRARY COMPONENT c ARCHIVE COMPONENT c RUNTIME COMPONENT c)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hornbeam.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT c)
  install(FILES ${PROJECT_SOURCE_DIR}/include/hornbeam/hornbeam.h
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hornbeam COMPONENT c)
endif()
