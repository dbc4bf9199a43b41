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
  target_sources(${target} PRIVATE ${source})
  if(HORNBEAM_INSTALL)
    install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/hornbeam)
  endif()
endfunction()
