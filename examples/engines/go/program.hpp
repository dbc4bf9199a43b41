#pragma once

#include <string>
#include <vector>

namespace hornbeam::go_engine {

/// All of hornbeam-go. `arguments` leaves out the program's name. Returns the exit status.
int run(const std::vector<std::string>& arguments);

}  // namespace hornbeam::go_engine
