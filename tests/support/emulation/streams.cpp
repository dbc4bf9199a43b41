#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "machine.hpp"

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
struct CUstream_st {
  struct Capture {
    std::thread::id thread{};
    cudaStreamCaptureMode mode{};
    bool spoiled = false;
    std::vector<emulation::Work> work{};
  };

  int device = 0;
  std::deque<emulation::Work> queue{};
  long enqueued = 0;
  long finished = 0;
  std::optional<Capture> capture{};
  std::optional<emulation::Refusal> fault{};  ///< Of some work; every later wait reports it.
};

struct CUevent_st {
  cudaStream_t stream = nullptr;
  long position = 0;
  std::shared_ptr<std::chrono::steady_clock::time_point> time{};  ///< Null if it is not timed.
};

struct CUgraph_st {
  std::vector<emulation::Work> work{};
};

struct CUgraphExec_st {
  std::vector<emulation::Work> work{};
};
// NOLINTEND(readability-identifier-naming)

namespace emulation {

namespace {

thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

void advance(CUstream_st& stream, long position) {
  if (stream.finished >= position) return;
  expose_memory(stream.device, true);
  for (; stream.finished < position; ++stream.finished) {
    try {
      if (!stream.fault) stream.queue.front()();
    } catch (const Refusal& refusal) {
      stream.fault = refusal;
    }
    stream.queue.pop_front();
  }
  expose_memory(stream.device, false);
}

void refuse_if_capturing(cudaStream_t stream) {
  if (!is_capturing(stream)) return;
  stream->capture->spoiled = true;
  throw Refusal{cudaErrorStreamCaptureUnsupported, "a call that is not allowed during capture"};
}

void wait_for(cudaStream_t stream, long position) {
  refuse_if_capturing(stream);
  refuse_during_capture();
  advance(*stream, position);
  if (stream->fault) throw Refusal(*stream->fault);
}

void check_launch(const Kernel& kernel, const cudaLaunchConfig_t& config) {
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  const auto within = [](dim3 size, unsigned x, unsigned y, unsigned z) {
    return size.x - 1 < x && size.y - 1 < y && size.z - 1 < z;
  };
  require(within(grid, 0x7FFFFFFF, 65535, 65535) && within(block, 1024, 1024, 64) &&
              block.x * block.y * block.z <= std::min(1024u, kernel.most_threads),
          cudaErrorInvalidConfiguration, "a grid or block that is empty or too large");
  const auto raised = machine().shared_limits.find({kernel.function, current_device()});
  require(config.dynamicSmemBytes <=
              (raised == machine().shared_limits.end() ? 48 << 10 : raised->second),
          cudaErrorInvalidValue, "more shared memory than the kernel was allowed");
}

}  // namespace

bool is_capturing(cudaStream_t stream) {
  check_handle(stream);
  return stream->capture.has_value();
}

void enqueue(cudaStream_t stream, Work work) {
  if (!is_capturing(stream)) {
    stream->queue.push_back(std::move(work));
    ++stream->enqueued;
    return;
  }
  if (stream->capture->spoiled) throw Refusal{cudaErrorStreamCaptureInvalidated};
  stream->capture->work.push_back(std::move(work));
  if (settings().spoil_captures) stream->capture->spoiled = true;
}

void refuse_during_capture() {
  if (capture_mode == cudaStreamCaptureModeRelaxed) return;
  for (cudaStream_t stream : machine().streams) {
    if (!stream->capture) continue;
    const bool global = capture_mode == cudaStreamCaptureModeGlobal &&
                        stream->capture->mode == cudaStreamCaptureModeGlobal;
    if (global || stream->capture->thread == std::this_thread::get_id()) {
      stream->capture->spoiled = true;
      throw Refusal{cudaErrorStreamCaptureUnsupported, "a call that is not allowed during capture"};
    }
  }
}

void finish_device(int device) {
  for (cudaStream_t stream : machine().streams) {
    if (stream->device == device) advance(*stream, stream->enqueued);
  }
}

void spoil_captures(int device) {
  for (cudaStream_t stream : machine().streams) {
    if (stream->device == device && stream->capture) stream->capture->spoiled = true;
  }
}

cudaError_t launch(Work thread, const Kernel& kernel, const cudaLaunchConfig_t& config) {
  return enter([&] {
    check_launch(kernel, config);
    check_arguments(kernel.arguments);
    counters().streams.insert(config.stream);
    counters().kernels.insert(kernel.function);
    const bool reversed = ++counters().launches % 2 == 0;
    enqueue(config.stream,
            [thread = std::move(thread), config, reversed] { run_grid(thread, config, reversed); });
  });
}

/// From 8.0 on, the system keeps 1 KiB of each block's.
cudaError_t allow_shared_memory(const void* function, int bytes) {
  return enter([&] {
    const Gpu& chosen = gpu(current_device());
    require(bytes + (chosen.major >= 8 ? 1024u : 0u) <= chosen.shared_bytes, cudaErrorInvalidValue,
            "more shared memory than the GPU has");
    machine().shared_limits[{function, current_device()}] = bytes;
  });
}

}  // namespace emulation

using emulation::Call;
using emulation::check_handle;
using emulation::enter;
using emulation::require;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return enter([&] {
    require(flags == cudaStreamNonBlocking, cudaErrorInvalidValue, "a stream that blocks");
    *stream = emulation::open_handle<CUstream_st>();
    (*stream)->device = emulation::current_device();
    emulation::machine().streams.insert(*stream);
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const auto destroy = [&] {
    emulation::refuse_if_capturing(stream);
    emulation::advance(*stream, stream->enqueued);
    emulation::machine().streams.erase(stream);
    emulation::close_handle(stream);
  };
  return enter(destroy, Call::freeing);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return enter([&] {
    check_handle(stream);
    emulation::wait_for(stream, stream->enqueued);
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return enter([&] {
    *event = emulation::open_handle<CUevent_st>();
    if ((flags & cudaEventDisableTiming) != 0) return;
    (*event)->time = std::make_shared<std::chrono::steady_clock::time_point>();
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return enter([&] { emulation::close_handle(event); }, Call::freeing);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return enter([&] {
    check_handle(event);
    emulation::refuse_if_capturing(stream);
    if (const auto time = event->time) {
      emulation::enqueue(stream, [time] { *time = std::chrono::steady_clock::now(); });
    }
    *event = {stream, stream->enqueued, event->time};
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return enter([&] {
    for (cudaEvent_t event : {start, end}) {
      check_handle(event);
      require(event->time && event->stream != nullptr && event->stream->finished >= event->position,
              cudaErrorInvalidResourceHandle, "an event that is not timed, or has not happened");
    }
    *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return enter([&] {
    check_handle(event);
    if (event->stream != nullptr) emulation::wait_for(event->stream, event->position);
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, emulation::capture_mode);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return enter([&] {
    require(!emulation::is_capturing(stream), cudaErrorIllegalState, "a capture within a capture");
    stream->capture = CUstream_st::Capture{std::this_thread::get_id(), mode};
  });
}

/// It ends the capture even when it fails, so no failure is injected here.
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const auto end = [&] {
    *graph = nullptr;
    require(emulation::is_capturing(stream), cudaErrorIllegalState, "no capture to end");
    require(stream->capture->thread == std::this_thread::get_id(),
            cudaErrorStreamCaptureWrongThread, "a capture ended by another thread");
    CUstream_st::Capture capture = std::move(*stream->capture);
    stream->capture.reset();
    if (capture.spoiled) throw emulation::Refusal{cudaErrorStreamCaptureInvalidated};
    *graph = emulation::open_handle<CUgraph_st>();
    (*graph)->work = std::move(capture.work);
  };
  return enter(end, Call::freeing);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  return enter([&] {
    check_handle(graph);
    *executable = emulation::open_handle<CUgraphExec_st>();
    (*executable)->work = graph->work;
    ++emulation::counters().graphs;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return enter([&] { emulation::close_handle(graph); }, Call::freeing);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return enter([&] { emulation::close_handle(executable); }, Call::freeing);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return enter([&] {
    check_handle(executable);
    for (const emulation::Work& work : executable->work) emulation::enqueue(stream, work);
    ++emulation::counters().replays;
  });
}
