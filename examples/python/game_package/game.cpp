#include <python/core/package.hpp>

#include "../../own_network/connect_four_encoder.hpp"  // Yours here.

/// Connect Four comes with Hornbeam, so this one needs another name.
struct FourInARow : ConnectFourEncoder {
  static hornbeam::Layout layout() {
    hornbeam::Layout layout = ConnectFourEncoder::layout();
    layout.game = "four-in-a-row";
    return layout;
  }
};

hornbeam::python::Package hornbeam::python::package() {
  return {packaged(FourInARow{}, {.picture = &ConnectFour::picture})};
}
