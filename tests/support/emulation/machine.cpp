#include "machine.hpp"

#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <utility>

namespace emulation {

namespace {
thread_local int chosen_device = 0;
thread_local cudaError_t last_error = cudaSuccess;
thread_local std::string last_rule;
}  // namespace

Machine& machine() {
  static Machine state;
  return state;
}

Settings& settings() {
  static Settings state;
  return state;
}

Counters& counters() {
  static Counters state;
  return state;
}

std::size_t live_objects() { return machine().allocations.size() + machine().handles.size(); }
int current_device() { return chosen_device; }

const Gpu& gpu(int device) {
  require(device >= 0 && device < std::ssize(settings().gpus), cudaErrorInvalidDevice,
          "no such device");
  return settings().gpus[device];
}

cudaError_t enter(const Work& body, Call kind) {
  const std::lock_guard lock(machine().mutex);
  try {
    if (kind == Call::counted && ++counters().calls == settings().failing_call) {
      throw Refusal{settings().failure};
    }
    body();
    return cudaSuccess;
  } catch (const Refusal& refusal) {
    last_rule = refusal.rule;
    if (!refusal.rule.empty()) counters().violations.push_back(refusal.rule);
    return last_error = refusal.error;
  }
}

void check_handle(const void* handle) {
  const auto found = machine().handles.find(handle);
  require(found != machine().handles.end(), cudaErrorInvalidResourceHandle, "an unknown handle");
  require(found->second == current_device(), cudaErrorInvalidResourceHandle,
          "a handle of another device");
}

}  // namespace emulation

const char* cudaGetErrorString(cudaError_t error) {
  if (!emulation::last_rule.empty()) return emulation::last_rule.c_str();
  switch (error) {
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInsufficientDriver:
      return "no suitable driver";
    case cudaErrorNoDevice:
      return "no device";
    default:
      return "an emulated failure";
  }
}

cudaError_t cudaGetLastError() { return std::exchange(emulation::last_error, cudaSuccess); }

cudaError_t cudaGetDeviceCount(int* count) {
  using namespace emulation;
  return enter([&] {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    if (settings().driver != cudaSuccess) throw Refusal{settings().driver};
    if (settings().gpus.empty() || (visible != nullptr && *visible == 0)) {
      throw Refusal{cudaErrorNoDevice};
    }
    *count = static_cast<int>(settings().gpus.size());
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return emulation::enter([&] {
    const emulation::Gpu& gpu = emulation::gpu(device);
    std::snprintf(properties->name, sizeof properties->name, "%s", gpu.name.c_str());
    properties->major = gpu.major;
    properties->minor = gpu.minor;
    properties->multiProcessorCount = gpu.multiprocessors;
    properties->sharedMemPerMultiprocessor = gpu.shared_bytes;
  });
}

cudaError_t cudaSetDevice(int device) {
  const auto choose = [&] {
    emulation::gpu(device);
    emulation::chosen_device = device;
  };
  return emulation::enter(choose, emulation::Call::freeing);
}
