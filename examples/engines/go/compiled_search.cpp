#include "engines/go/compiled_search.hpp"

template class hornbeam::Search<hornbeam::go::Position, hornbeam::go::KatagoPuct>;
