execute_process(COMMAND ${COMPILER} -std=c++20 -fsyntax-only -I${SOURCE}/include
                        ${CMAKE_CURRENT_LIST_DIR}/mistakes.cpp
                ERROR_VARIABLE errors)
foreach(cause IN ITEMS "needs `void play" "`static constexpr bool`" "`fingerprint` must be"
                       "not `mutable`" "needs `void evaluate" "a name that is no trait"
                       "`using Values" "needs `using Game" "needs `hornbeam::Layout layout"
                       "needs `void encode.const Game&, int symmetry" "needs `int action"
                       "needs `void encode.const Game&, hornbeam::nn::OnnxInputs"
                       "only OnnxEvaluator takes" "`rewards` needs the value model"
                       "`play` returns the move's reward" "only with the trait `rewards`"
                       "`bool is_chance" "`float probability" "one to six players"
                       "training need the game.s own" "training do not take a game with the trait `learned"
                       "hooks must be const" "`weigh` takes" "must be trivially copyable")
  if(NOT errors MATCHES "error: static assertion failed[^\n]*${cause}")
    message(FATAL_ERROR "No error says \"${cause}\":\n${errors}")
  endif()
endforeach()
if(NOT errors MATCHES "error: [^\n]*(mover_wnis|TraitFlags)")
  message(FATAL_ERROR "A misspelt flag of `Traits` is no error:\n${errors}")
endif()
