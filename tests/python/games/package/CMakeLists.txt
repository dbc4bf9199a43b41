cmake_minimum_required(VERSION 3.21)
project(many_games LANGUAGES CXX)

find_package(hornbeam CONFIG REQUIRED)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)
hornbeam_add_game(many_games games.cpp)
hornbeam_add_game(old_abi empty.cpp)
target_compile_definitions(old_abi PRIVATE _GLIBCXX_USE_CXX11_ABI=0)
install(FILES packaged_in_python.py DESTINATION .)
