// Stands in for the libraries of CUDA and TensorRT, with two GPUs.
#include <cstdio>

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
extern "C" {

int cuInit(unsigned /*flags*/) { return 0; }

int cuDeviceGet(int* device, int ordinal) {
  *device = 10 + ordinal;
  return ordinal < 2 ? 0 : 101;
}

int cuDeviceGetName(char* name, int size, int device) {
  return std::snprintf(name, size, "Fake GPU %d", device) > 0 ? 0 : 1;
}

int getInferLibVersion() { return 100900; }
}
// NOLINTEND(readability-identifier-naming)
