include_guard(GLOBAL)

# Builds a network into a program or library, which then runs wherever it is copied, and installs
# the file for users of the headers.
function(hornbeam_bundle_network target file function)
  cmake_path(GET file STEM name)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}_network.cpp)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_custom_command(OUTPUT ${source} DEPENDS ${file} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DINPUT=${CMAKE_CURRENT_SOURCE_DIR}/${file} -DOUTPUT=${source}
            -DFUNCTION=${function} -P ${script})
  # Apart, or the target's own files would not be compiled until its libraries had been built.
  add_library(${target}_${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_compile_features(${target}_${name} PRIVATE cxx_std_20)
  set_target_properties(${target}_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                     EXPORT_COMPILE_COMMANDS OFF)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${name}>)
  if(HORNBEAM_INSTALL)
    install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/hornbeam)
  endif()
endfunction()
