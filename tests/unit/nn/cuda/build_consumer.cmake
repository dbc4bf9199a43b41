# Installs the library, and builds consumer/ against it with nvcc, without warnings or spills:
#   cmake -DWORK=FOLDER [-DARCHITECTURES=75,80] [-DNVCC=PATH] -P tests/unit/nn/cuda/build_consumer.cmake
cmake_minimum_required(VERSION 3.21)

if(NOT WORK)
  message(FATAL_ERROR "Name a folder to work in with -DWORK=FOLDER.")
endif()
if(NOT ARCHITECTURES)
  set(ARCHITECTURES 75,80,86,89,90)
endif()
string(REPLACE "," ";" architectures "${ARCHITECTURES}")
set(ENV{CUDAARCHS} "${architectures}")
if(NVCC)
  set(ENV{CUDACXX} "${NVCC}")
endif()

function(run)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN}\n${log}")
  endif()
  set(log "${log}" PARENT_SCOPE)
endfunction()

file(REMOVE_RECURSE ${WORK}/library ${WORK}/prefix ${WORK}/consumer)
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/../../../.. -B ${WORK}/library
    -DHORNBEAM_BUILD_EXAMPLES=OFF -DHORNBEAM_BUILD_TESTS=OFF)
run(${CMAKE_COMMAND} --install ${WORK}/library --prefix ${WORK}/prefix)
get_filename_component(prefix ${WORK}/prefix ABSOLUTE)
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${WORK}/consumer
    -DCMAKE_PREFIX_PATH=${prefix})
run(${CMAKE_COMMAND} --build ${WORK}/consumer)

string(REGEX MATCHALL "Compiling entry function" kernels "${log}")
string(REGEX MATCHALL " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads" clean "${log}")
list(LENGTH kernels kernels)
list(LENGTH clean clean)
if(kernels EQUAL 0 OR NOT clean EQUAL kernels OR log MATCHES "warning")
  message(FATAL_ERROR "${log}\nA warning, or only ${clean} of ${kernels} kernels fit in registers.")
endif()

# With a GPU both back ends must start. Without one, the error must name the remedy.
execute_process(COMMAND ${WORK}/consumer/consumer RESULT_VARIABLE status
                OUTPUT_VARIABLE log ERROR_VARIABLE log)
if(status EQUAL 77 AND log MATCHES "^CUDA device 0: .* cpu back end")
  set(log "Not run, for want of a GPU: ${log}")
elseif(NOT status EQUAL 0 OR NOT log MATCHES "fp16\\).*fp32\\)")
  message(FATAL_ERROR "The consumer ended with ${status}: ${log}")
endif()
message(STATUS "${kernels} kernels for ${ARCHITECTURES}, without warnings or spills. ${log}")
