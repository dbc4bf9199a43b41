#pragma once

#include <array>
#include <cstdint>
#include <string>

#ifdef _WIN32
// As <windows.h> declares them. Including it would put its macros into the user's program.
// NOLINTBEGIN(readability-identifier-naming)
struct HINSTANCE__;
extern "C" {
__declspec(dllimport) HINSTANCE__* __stdcall LoadLibraryA(const char*);
__declspec(dllimport) std::intptr_t(__stdcall* __stdcall GetProcAddress(HINSTANCE__*,
                                                                        const char*))();
}
// NOLINTEND(readability-identifier-naming)
#else
#include <dlfcn.h>
#endif

// ONNX Runtime tells neither the GPU's name nor TensorRT's version, yet an engine is good only for
// those. They are asked of the libraries that the provider loads anyway.

namespace hornbeam::nn::detail::onnx {

#ifdef _WIN32
inline constexpr const char* driver_library = "nvcuda.dll";
inline constexpr const char* tensorrt_library = "nvinfer";
inline constexpr std::array tensorrt_suffixes{"_10.dll", "_11.dll", ".dll"};
#else
inline constexpr const char* driver_library = "libcuda.so.1";
inline constexpr const char* tensorrt_library = "libnvinfer.so";
inline constexpr std::array tensorrt_suffixes{".10", ".11", ".8", ""};
#endif

/// Null if the library or the function is missing. The library stays loaded.
template <class Function>
Function* find_function(const char* library, const char* name) {
#ifdef _WIN32
  if (HINSTANCE__* handle = LoadLibraryA(library)) {
    return reinterpret_cast<Function*>(reinterpret_cast<void (*)()>(GetProcAddress(handle, name)));
  }
#else
  if (void* handle = dlopen(library, RTLD_LAZY)) {
    return reinterpret_cast<Function*>(dlsym(handle, name));
  }
#endif
  return nullptr;
}

/// Such as "NVIDIA GeForce RTX 4090", or "device 0" where the driver does not say.
inline std::string gpu_name(int ordinal, const char* driver = driver_library) {
  auto* init = find_function<int(unsigned)>(driver, "cuInit");
  auto* get = find_function<int(int*, int)>(driver, "cuDeviceGet");
  auto* get_name = find_function<int(char*, int, int)>(driver, "cuDeviceGetName");
  int device = 0;
  std::array<char, 256> name{};
  const bool known = init != nullptr && get != nullptr && get_name != nullptr && init(0) == 0 &&
                     get(&device, ordinal) == 0 && get_name(name.data(), 255, device) == 0;
  return known ? name.data() : "device " + std::to_string(ordinal);
}

/// Such as "100900", or "unknown".
inline std::string tensorrt_version(const std::string& library = tensorrt_library) {
  for (const char* suffix : tensorrt_suffixes) {
    auto* version = find_function<int()>((library + suffix).c_str(), "getInferLibVersion");
    if (version != nullptr) return std::to_string(version());
  }
  return "unknown";
}

}  // namespace hornbeam::nn::detail::onnx
