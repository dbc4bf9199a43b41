#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hornbeam::chess_engine {

/// All of hornbeam-chess. `arguments` leaves out the program's name, which is `started_as`.
int run_program(const std::vector<std::string>& arguments, const std::filesystem::path& started_as);

}  // namespace hornbeam::chess_engine
