# Builds and runs the two examples with what pkg-config says of the installed library.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY OUTPUT_VARIABLE output
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(check example expected)
  run(${COMPILER} -std=c99 -Wall -Wextra -Wpedantic -Werror ${SOURCE}/examples/c/${example}.c
      ${flags} -Wl,-rpath,${WORK}/${LIBDIR} -o ${WORK}/${example})
  run(${WORK}/${example})
  if(NOT output STREQUAL expected)
    message(FATAL_ERROR "${example} printed `${output}`, and not `${expected}`")
  endif()
endfunction()

file(REMOVE_RECURSE ${WORK})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK} --component c)
set(ENV{PKG_CONFIG_PATH} ${WORK}/${LIBDIR}/pkgconfig)
run(${PKG_CONFIG} --cflags --libs hornbeam)
separate_arguments(flags UNIX_COMMAND "${output}")
check(analyze "Qh4#")
check(nim "take 2")

file(READ ${SOURCE}/examples/c/analyze.c example)
file(READ ${SOURCE}/docs/reference/c.md page)
string(FIND "${page}" "${example}" place)
if(place EQUAL -1)
  message(FATAL_ERROR "The listing in docs/reference/c.md differs from examples/c/analyze.c")
endif()
