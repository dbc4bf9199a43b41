// The emulation must refuse what a GPU would, or the other tests prove nothing.

#include <cmath>

#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>
#include <mma.h>

#include "unit/nn/cuda/device/rig.hpp"

namespace hornbeam::nn::detail::cuda {
extern unsigned char shared_bytes[];
}

namespace cuda_test {
namespace {

using hornbeam::nn::detail::cuda::shared_bytes;

struct Arguments {
  static constexpr int threads = 256;
  float* to;
  bool diverges;
};

void write_one(Arguments arguments) {
  if (arguments.diverges && threadIdx.x == 0) return;
  __syncthreads();
  *arguments.to = 1;
}

cudaError_t launch_write(cudaStream_t stream, Arguments arguments, dim3 grid = {}, dim3 block = 2,
                         std::size_t shared = 0) {
  const cudaLaunchConfig_t config{grid, block, shared, stream};
  return cudaLaunchKernelEx(&config, write_one, arguments);
}

/// What a block of that many threads with 1 KiB of shared memory does wrong, or nothing.
std::string rule_broken_by(const std::function<void()>& thread, unsigned threads = 32) {
  const Rig rig;
  cudaStream_t stream = nullptr;
  REQUIRE((cudaSetDevice(0) | cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)) == 0);
  REQUIRE(emulation::launch(thread, {nullptr, 1024, {}}, {1, threads, 1024, stream}) ==
          cudaSuccess);
  const bool failed = cudaStreamSynchronize(stream) != cudaSuccess;
  REQUIRE(cudaStreamDestroy(stream) == cudaSuccess);
  static_cast<void>(cudaGetLastError());
  return failed ? std::exchange(counters().violations, {}).at(0) : "";
}

void load_fragment(int offset, unsigned leading) {
  nvcuda::wmma::Left fragment;
  load_matrix_sync(fragment, reinterpret_cast<const __half*>(shared_bytes + offset), leading);
}

}  // namespace

TEST_CASE("the emulation holds warps, fragments and shared memory to their rules") {
  CHECK(rule_broken_by([] { load_fragment(32, 24); }).empty());
  CHECK_THAT(rule_broken_by([] { load_fragment(16, 16); }), mentions("aligned"));
  CHECK_THAT(rule_broken_by([] { load_fragment(0, 20); }), mentions("leading dimension"));
  CHECK_THAT(rule_broken_by([] { load_fragment(544, 16); }), mentions("shared memory"));
  CHECK_THAT(rule_broken_by([] { load_fragment(threadIdx.x / 16 * 32, 16); }), mentions("alike"));
  CHECK_THAT(rule_broken_by([] { load_fragment(0, 16); }, 48), mentions("whole warp"));
  CHECK_THAT(rule_broken_by([] { threadIdx.x == 3 ? void() : load_fragment(0, 16); }),
             mentions("whole warp"));
  CHECK_THAT(rule_broken_by([] { threadIdx.x == 3 ? 0 : __shfl_xor_sync(~0u, 1, 1); }),
             mentions("part of a warp"));
  CHECK_THAT(rule_broken_by([] { threadIdx.x < 32 ? void() : __syncthreads(); }, 64),
             mentions("part of a block"));
  CHECK_THAT(rule_broken_by([] { shared_bytes[1024] = 0; }), mentions("past"));
  CHECK_THAT(rule_broken_by([] { __ldg(reinterpret_cast<uint4*>(shared_bytes + 8)); }),
             mentions("misaligned"));
  CHECK_THAT(rule_broken_by([] { __pipeline_memcpy_async(shared_bytes, shared_bytes + 16, 16); }),
             mentions("from device to shared"));
}

TEST_CASE("an emulated shuffle gives each lane its partner's value") {
  std::vector<float> got(64);
  const auto swap = [&] { got[threadIdx.x] = __shfl_xor_sync(~0u, threadIdx.x, 5); };
  CHECK(rule_broken_by(swap, 64).empty());
  for (int i = 0; i < 64; ++i) CHECK(got[i] == (i ^ 5));
}

TEST_CASE("the emulation refuses what a GPU would") {
  const Rig rig;
  cudaStream_t stream = nullptr;
  void* device = nullptr;
  void* pinned = nullptr;
  REQUIRE((cudaSetDevice(0) | cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) |
           cudaMalloc(&device, 4) | cudaMallocHost(&pinned, 4)) == 0);
  auto* target = static_cast<float*>(device);
  CHECK(launch_write(stream, {target, false}, {1, 65536}) == cudaErrorInvalidConfiguration);
  CHECK(launch_write(stream, {target, false}, 0) == cudaErrorInvalidConfiguration);
  CHECK(launch_write(stream, {target, false}, 1, {64, 32}) == cudaErrorInvalidConfiguration);
  CHECK(launch_write(stream, {target, false}, 1, 257) == cudaErrorInvalidConfiguration);
  CHECK(launch_write(stream, {target, false}, 1, 2, 49 << 10) == cudaErrorInvalidValue);
  CHECK(cudaFuncSetAttribute(write_one, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10) ==
        cudaErrorInvalidValue);
#if __has_builtin(__builtin_clear_padding)
  float on_host = 0;
  CHECK(launch_write(stream, {&on_host, false}) == cudaErrorIllegalAddress);
#endif
  CHECK(cudaMemcpyAsync(pinned, device, 4, cudaMemcpyHostToDevice, stream) != cudaSuccess);
  CHECK(cudaMemcpyAsync(pinned, device, 8, cudaMemcpyDeviceToHost, stream) != cudaSuccess);

  CHECK(launch_write(stream, {target, false}) == cudaSuccess);
  CHECK(cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDeviceToHost, stream) == cudaSuccess);
  CHECK(std::isnan(*static_cast<float*>(pinned)));
  CHECK(cudaStreamSynchronize(stream) == cudaSuccess);
  CHECK(*static_cast<float*>(pinned) == 1);

  cudaGraph_t graph = nullptr;
  void* more = nullptr;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal) == cudaSuccess);
  CHECK(cudaMalloc(&more, 4) == cudaErrorStreamCaptureUnsupported);
  CHECK(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);

  CHECK(cudaSetDevice(1) == cudaSuccess);
  CHECK(launch_write(stream, {nullptr, false}) == cudaErrorInvalidResourceHandle);
  CHECK(cudaSetDevice(0) == cudaSuccess);
  CHECK(launch_write(stream, {target, true}) == cudaSuccess);
  CHECK(cudaStreamSynchronize(stream) == cudaErrorLaunchFailure);
  CHECK((cudaStreamDestroy(stream) | cudaFree(device) | cudaFreeHost(pinned)) == 0);
  CHECK(cudaGetLastError() == cudaErrorLaunchFailure);
  counters().violations.clear();
}

TEST_CASE("emulated halves round to nearest, and to even on a tie") {
  int wrong = 0;
  for (std::uint16_t bits = 0; bits < 0x7C00; ++bits) {
    const auto value = [](int of) {
      return of < 1024 ? std::ldexp(1.0f * of, -24)
                       : std::ldexp(1024.0f + of % 1024, of / 1024 - 25);
    };
    const float tie = (value(bits) + value(bits + 1)) / 2;
    wrong += __half2float({bits}) != value(bits);
    wrong += __float2half_rn(-value(bits)).bits != (bits | 0x8000);
    wrong += __float2half_rn(std::nextafter(tie, 0.0f)).bits != bits;
    wrong += __float2half_rn(tie).bits != bits + bits % 2;
    wrong += __float2half_rn(std::nextafter(tie, 1e9f)).bits != bits + 1;
  }
  CHECK(wrong == 0);
  CHECK(std::isinf(__half2float(__float2half_rn(1e9f))));
  CHECK(std::isnan(__half2float(__float2half_rn(NAN))));
}

}  // namespace cuda_test
