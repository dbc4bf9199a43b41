#include "engines/chess/compiled_search.hpp"

template class hornbeam::Search<hornbeam::chess::Position, hornbeam::Puct, hornbeam::PackedWdl>;
