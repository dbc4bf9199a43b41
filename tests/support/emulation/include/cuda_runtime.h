#pragma once

// The part of the CUDA runtime that Hornbeam uses, on the host. See ../control.hpp.
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): NVIDIA's names

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <type_traits>

#define CUDART_VERSION 13000

#define __global__
#define __device__
#define __forceinline__ inline
#define __grid_constant__
#define __launch_bounds__(threads, blocks)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__  // All of it is dynamic; blocks.cpp defines the array.
#define __syncthreads() ::emulation::barrier(__FILE__, __LINE__)
#define __syncwarp() ::emulation::warp_barrier(__FILE__, __LINE__)
#define __shfl_xor_sync(mask, value, bits) \
  ::emulation::shuffle(mask, value, bits, __FILE__, __LINE__)

enum cudaError_t {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorStubLibrary = 34,
  cudaErrorInsufficientDriver = 35,
  cudaErrorNoDevice = 100,
  cudaErrorInvalidDevice = 101,
  cudaErrorNoKernelImageForDevice = 209,
  cudaErrorUnsupportedPtxVersion = 222,
  cudaErrorInvalidResourceHandle = 400,
  cudaErrorIllegalState = 401,
  cudaErrorIllegalAddress = 700,
  cudaErrorLaunchFailure = 719,
  cudaErrorSystemDriverMismatch = 803,
  cudaErrorStreamCaptureUnsupported = 900,
  cudaErrorStreamCaptureInvalidated = 901,
  cudaErrorStreamCaptureWrongThread = 908,
  cudaErrorUnknown = 999,
};

enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost = 2 };
enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal = 0,
  cudaStreamCaptureModeThreadLocal = 1,
  cudaStreamCaptureModeRelaxed = 2,
};
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8 };
inline constexpr unsigned cudaStreamNonBlocking = 1;
inline constexpr unsigned cudaEventBlockingSync = 1;
inline constexpr unsigned cudaEventDisableTiming = 2;

using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
using cudaGraph_t = struct CUgraph_st*;
using cudaGraphExec_t = struct CUgraphExec_st*;

struct cudaDeviceProp {
  char name[256];
  int major;
  int minor;
  int multiProcessorCount;
  std::size_t sharedMemPerMultiprocessor;
};

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

struct alignas(8) uint2 {
  unsigned x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

struct cudaLaunchConfig_t {
  dim3 gridDim;
  dim3 blockDim;
  std::size_t dynamicSmemBytes;
  cudaStream_t stream;
};

inline constinit thread_local dim3 threadIdx, blockIdx, blockDim;

const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaSetDevice(int device);

cudaError_t cudaMalloc(void** memory, std::size_t bytes);
cudaError_t cudaFree(void* memory);
cudaError_t cudaMallocHost(void** memory, std::size_t bytes);
cudaError_t cudaFreeHost(void* memory);
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode);
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable);
cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream);

namespace emulation {

void barrier(const char* file, int line);
void warp_barrier(const char* file, int line);
float shuffle(unsigned mask, float value, int bits, const char* file, int line);

/// Fails the kernel that is running.
void break_rule(const char* rule);

struct Kernel {
  const void* function;
  unsigned most_threads;
  std::span<const std::byte>
      arguments;  ///< Searched for pointers that the device could not follow.
};

cudaError_t launch(std::function<void()> thread, const Kernel& kernel,
                   const cudaLaunchConfig_t& config);
cudaError_t allow_shared_memory(const void* function, int bytes);

}  // namespace emulation

/// For kernels of one argument, whose `threads` stand in for the launch bounds.
template <class Argument>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*function)(Argument),
                               Argument argument) {
  static_assert(std::is_trivially_copyable_v<Argument> && sizeof(Argument) <= 4096);
  emulation::Kernel kernel{reinterpret_cast<const void*>(function), Argument::threads, {}};
#if __has_builtin(__builtin_clear_padding)  // Without it, stale padding could pass for a pointer.
  __builtin_clear_padding(&argument);
  kernel.arguments = std::as_bytes(std::span(&argument, 1));
#endif
  return emulation::launch([function, argument] { function(argument); }, kernel, *config);
}

template <class Argument>
cudaError_t cudaFuncSetAttribute(void (*function)(Argument), cudaFuncAttribute /*attribute*/,
                                 int bytes) {
  return emulation::allow_shared_memory(reinterpret_cast<const void*>(function), bytes);
}

template <class Word>
Word __ldg(const Word* from) {
  Word word{};
  if (reinterpret_cast<std::uintptr_t>(from) % sizeof word != 0)
    emulation::break_rule("a misaligned load");
  std::memcpy(&word, static_cast<const void*>(from), sizeof word);
  return word;
}

inline unsigned __umulhi(unsigned a, unsigned b) { return std::uint64_t{a} * b >> 32; }

inline float atomicExch(float* address, float value) {
  float old = 0;
  __atomic_exchange(address, &value, &old, __ATOMIC_RELAXED);
  return old;
}
inline float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
#define rsqrtf(x) (1 / std::sqrt(x))  // A macro, because only the newest C libraries have it.

/// As documented, a divisor above 2^126 gives 0.
inline float __fdividef(float x, float y) { return std::fabs(y) > 0x1p126f ? x * 0 : x / y; }

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
