#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include <cublas_v2.h>
#include <cuda_fp16.h>

#include "machine.hpp"

// What cuBLAS and cuBLASLt have in common.

namespace emulation {

/// A batch of column-major matrices, as they are stored.
struct Stack {
  const void* data;
  cudaDataType type;
  int rows;
  int columns;
  int leading;
  long long stride;
  bool transposed;

  Stack(const void* first, cudaDataType of, int m, int n, int ld, long long step,
        cublasOperation_t operation = CUBLAS_OP_N)
      : data(first),
        type(of),
        rows(operation == CUBLAS_OP_N ? m : n),
        columns(operation == CUBLAS_OP_N ? n : m),
        leading(ld),
        stride(step),
        transposed(operation != CUBLAS_OP_N) {}

  [[nodiscard]] std::size_t value_size() const { return type == CUDA_R_16F ? 2 : 4; }
  [[nodiscard]] long long span() const { return 1LL * (columns - 1) * leading + rows; }
  [[nodiscard]] std::size_t bytes(int count) const {
    return ((count - 1) * stride + span()) * value_size();
  }
  [[nodiscard]] std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(data); }

  [[nodiscard]] bool suits_tensor_cores() const {
    return (address() | rows * value_size() | leading * value_size() | stride * value_size()) %
               16 ==
           0;
  }

  [[nodiscard]] bool overlaps(const Stack& other, int count) const {
    return address() < other.address() + other.bytes(count) &&
           other.address() < address() + bytes(count);
  }

  void check(int count) const {
    require(leading >= std::max(1, rows), cudaErrorInvalidValue,
            "a leading dimension is too small");
    require(count == 1 || stride >= 0, cudaErrorInvalidValue, "a stride is negative");
    require(address() % value_size() == 0, cudaErrorIllegalAddress, "a matrix is misaligned");
    require(owner(data, bytes(count)) == current_device(), cudaErrorIllegalAddress,
            "a matrix is not within an allocation of the handle's device");
  }

  /// op(matrix), column-major and without gaps.
  void read(int index, std::vector<float>& out) const {
    out.resize(std::size_t{1} * rows * columns);
    std::vector<float> line(transposed ? rows : 0);
    for (std::size_t column = 0; column < static_cast<std::size_t>(columns); ++column) {
      const long long first = index * stride + static_cast<long long>(column) * leading;
      float* to = transposed ? line.data() : &out[column * rows];
      if (type == CUDA_R_32F) {
        std::copy_n(static_cast<const float*>(data) + first, rows, to);
      } else {
        std::transform(static_cast<const __half*>(data) + first,
                       static_cast<const __half*>(data) + first + rows, to,
                       [](__half x) { return __half2float(x); });
      }
      for (std::size_t row = 0; row < line.size(); ++row) out[row * columns + column] = line[row];
    }
  }

  void write(int index, int column, const std::vector<float>& values) const {
    const long long first = index * stride + 1LL * column * leading;
    void* out = const_cast<void*>(data);
    if (type == CUDA_R_32F) {
      std::copy(values.begin(), values.end(), static_cast<float*>(out) + first);
    } else {
      std::transform(values.begin(), values.end(), static_cast<__half*>(out) + first,
                     [](float x) { return __float2half_rn(x); });
    }
  }
};

/// C = alpha A B + beta addend + bias.
struct Gemm {
  std::array<Stack, 3> stacks;
  Stack addend;
  int k;
  int count;
  cublasComputeType_t compute;
  std::optional<Stack> bias{};
  float alpha = 0;
  float beta = 0;

  /// Checks and counts it. The scalars have the type of the sums.
  void submit(const void* its_alpha, const void* its_beta, cudaStream_t stream);
  void check() const;
  void operator()() const;
};

cublasStatus_t enter_blas(const Work& body, Call kind = Call::counted);

}  // namespace emulation
