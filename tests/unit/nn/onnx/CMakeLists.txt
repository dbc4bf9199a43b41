# The files run_*.cpp need ONNX Runtime; writing and reading models is tested without it too.
if(hornbeam_onnx_MISSING)
  file(GLOB running run_*.cpp)
  set_source_files_properties(${running} PROPERTIES HEADER_FILE_ONLY ON)
  hornbeam_add_test(onnx LIBRARIES hornbeam_test_backends)
else()
  hornbeam_add_test(onnx REFERENCE LIBRARIES hornbeam_test_backends hornbeam::onnx)
endif()
target_include_directories(test-onnx PRIVATE ${PROJECT_SOURCE_DIR}/bench ${CMAKE_CURRENT_BINARY_DIR}
                                             ${PROJECT_SOURCE_DIR}/examples
                                             ${PROJECT_SOURCE_DIR}/examples/own_game)

if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  add_library(hornbeam_fake_driver MODULE driver/driver.cpp)
  add_dependencies(test-onnx hornbeam_fake_driver)
  target_link_libraries(test-onnx PRIVATE ${CMAKE_DL_LIBS})
  target_compile_definitions(test-onnx PRIVATE
                             HORNBEAM_FAKE_DRIVER="$<TARGET_FILE:hornbeam_fake_driver>")
endif()

if(hornbeam_onnx_MISSING)
  return()
endif()

# The manual's C++ listing is compiled as it stands.
hornbeam_extract_listings(docs/reference/onnx.md listings)

find_program(HORNBEAM_TORCH_PYTHON python3 DOC "A Python with torch, onnx and onnxscript")
if(HORNBEAM_TORCH_PYTHON)
  add_test(NAME onnx.pytorch COMMAND ${HORNBEAM_TORCH_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/pytorch.py
                                     ${PROJECT_SOURCE_DIR}/docs/reference/onnx.md
                                     $<TARGET_FILE:test-onnx>)
  set_tests_properties(onnx.pytorch PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endif()
