# cmake -DMODULE=module.js -DOUTPUT=hornbeam.html -P join.cmake
# One file, so that it also works when it is opened from a disk, where a page may load no other.
cmake_minimum_required(VERSION 3.21)

file(READ ${MODULE} module)
foreach(part IN ITEMS style.css worker.js engine.js drawing.js chess.js go.js panel.js page.js)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${part} ${part})
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/page.html ${OUTPUT} @ONLY)
