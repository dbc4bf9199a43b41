# pip starts a compiler for each core, whatever the memory. This lets only as many run as fit.

# With g++ 12 the largest file, the Go engine, takes 2,300.
set(HORNBEAM_MB_PER_JOB 2500 CACHE STRING "The memory to allow for each compiler that pip starts")

function(hornbeam_limit_jobs)
  cmake_host_system_information(RESULT megabytes QUERY AVAILABLE_PHYSICAL_MEMORY)
  set(limits "")
  if(EXISTS /proc/meminfo)
    # Unlike CMake's figure, it counts the file cache, which gives way.
    file(STRINGS /proc/meminfo available REGEX "^MemAvailable:")
    if(available MATCHES "([0-9]+) kB")
      math(EXPR megabytes "${CMAKE_MATCH_1} / 1024")
    endif()
    # The limits of a container, or of a job on a cluster: those of our control group and its parents.
    file(STRINGS /proc/self/cgroup groups REGEX "^(0:|[0-9]+:memory):/")
    foreach(group IN LISTS groups)
      string(REGEX MATCHALL "/[^/]*" steps "${group}")
      set(path "")
      foreach(step IN ITEMS / ${steps})
        string(APPEND path "${step}")
        list(APPEND limits "/sys/fs/cgroup${path}/memory.max"
                           "/sys/fs/cgroup/memory${path}/memory.limit_in_bytes")
      endforeach()
    endforeach()
  endif()
  foreach(file IN LISTS limits)
    if(EXISTS ${file})
      file(STRINGS ${file} bytes)
      if(bytes MATCHES "^([0-9]+)......$" AND CMAKE_MATCH_1 LESS megabytes)
        set(megabytes ${CMAKE_MATCH_1})
      endif()
    endif()
  endforeach()

  math(EXPR jobs "${megabytes} / ${HORNBEAM_MB_PER_JOB}")
  if(jobs LESS 1)
    set(jobs 1)
    # It collects its garbage sooner: that file then takes 1,450 MB, and a sixth more time.
    add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-expand=20>)
  endif()
  message(STATUS "With ${megabytes} MB of memory, at most ${jobs} files are compiled at once")
  set_property(GLOBAL APPEND PROPERTY JOB_POOLS hornbeam_compile=${jobs})
  set(CMAKE_JOB_POOL_COMPILE hornbeam_compile PARENT_SCOPE)
endfunction()

if(NOT CMAKE_JOB_POOL_COMPILE)
  hornbeam_limit_jobs()
endif()
