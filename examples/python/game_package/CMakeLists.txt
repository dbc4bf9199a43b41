cmake_minimum_required(VERSION 3.21)
project(four_in_a_row LANGUAGES CXX)

find_package(hornbeam CONFIG REQUIRED)
hornbeam_add_game(four_in_a_row game.cpp)
