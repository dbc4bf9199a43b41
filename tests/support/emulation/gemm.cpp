#include "gemm.hpp"

namespace emulation {

namespace {

/// y += A x, summed in single precision. Zeros are not skipped: times infinity they give NaN.
EMULATION_UNCHECKED void multiply(const float* __restrict a, const float* __restrict x,
                                  float* __restrict y, long m, long k) {
  long j = 0;
  for (; j + 4 <= k; j += 4, a += 4 * m) {
    for (long i = 0; i < m; ++i) {
      y[i] += a[i] * x[j] + a[m + i] * x[j + 1] + a[2 * m + i] * x[j + 2] + a[3 * m + i] * x[j + 3];
    }
  }
  for (; j < k; ++j, a += m) {
    for (long i = 0; i < m; ++i) y[i] += a[i] * x[j];
  }
}

/// As tensor cores do, after every 16 terms.
EMULATION_UNCHECKED void multiply_in_halves(const float* a, const float* x, float* y, long m,
                                            long k) {
  for (long j = 0; j < k; j += 16) {
    multiply(a + j * m, x + j, y, m, std::min(16L, k - j));
    for (long i = 0; i < m; ++i) y[i] = __half2float(__float2half_rn(y[i]));
  }
}

/// A NaN that no arithmetic makes, in either precision.
bool is_unwritten(float x) { return std::bit_cast<std::uint32_t>(x) >> 13 == 0x7FFFF; }

}  // namespace

void Gemm::check() const {
  const auto& [a, b, c] = stacks;
  require(c.rows > 0 && c.columns > 0 && k > 0 && count > 0, cudaErrorInvalidValue,
          "a size is not positive");
  require(a.type == b.type && (c.type == a.type || c.type == CUDA_R_32F) &&
              (compute != CUBLAS_COMPUTE_16F || c.type == CUDA_R_16F),
          cudaErrorInvalidValue, "cuBLAS has no such combination of types");
  for (const Stack& stack : stacks) stack.check(count);
  addend.check(count);
  if (bias) bias->check(1);
  require(count == 1 || c.stride >= c.span(), cudaErrorIllegalAddress, "results overlap");
  require(!c.overlaps(a, count) && !c.overlaps(b, count) &&
              (addend.data == c.data || !c.overlaps(addend, count)),
          cudaErrorIllegalAddress, "a result overlaps an operand");
}

void Gemm::submit(const void* its_alpha, const void* its_beta, cudaStream_t stream) {
  const bool halves = compute == CUBLAS_COMPUTE_16F;
  const auto read = [&](const void* scalar) {
    require(scalar != nullptr && owner(scalar, 1) < 0, cudaErrorInvalidValue,
            "alpha and beta must be on the host");
    return halves ? __half2float(*static_cast<const __half*>(scalar))
                  : *static_cast<const float*>(scalar);
  };
  alpha = read(its_alpha);
  beta = read(its_beta);
  if (++counters().products == settings().misshapen_product) {
    stacks.at(settings().misshapen_matrix).leading += 8;
  }
  check();
  const auto suits = [](const Stack& stack) { return stack.suits_tensor_cores(); };
  if (!std::all_of(stacks.begin(), stacks.end(), suits) ||
      (stacks[0].type == CUDA_R_16F && compute == CUBLAS_COMPUTE_32F_PEDANTIC)) {
    ++counters().slow_products;
  }
  counters().half_sums += halves ? 1 : 0;
  counters().multiplications += 1L * stacks[2].rows * stacks[2].columns * k * count;
  enqueue(stream, *this);
}

void Gemm::operator()() const {
  const auto& [a, b, c] = stacks;
  std::vector<float> left, right, old, column;
  std::vector<float> offsets(c.rows);
  if (bias) bias->read(0, offsets);
  for (int index = 0; index < count; ++index) {
    a.read(index, left);
    b.read(index, right);
    counters().unwritten_factors += std::count_if(right.begin(), right.end(), is_unwritten);
    if (beta != 0) addend.read(index, old);
    for (int j = 0; j < c.columns; ++j) {
      column.assign(c.rows, 0);
      (compute == CUBLAS_COMPUTE_16F ? multiply_in_halves : multiply)(
          left.data(), &right[std::size_t{1} * j * k], column.data(), c.rows, k);
      for (int i = 0; i < c.rows; ++i) {
        column[i] = alpha * column[i] + (beta != 0 ? beta * old[j * c.rows + i] : 0) + offsets[i];
      }
      c.write(index, j, column);
    }
  }
}

cublasStatus_t enter_blas(const Work& body, Call kind) {
  switch (enter(body, kind)) {
    case cudaSuccess:
      return CUBLAS_STATUS_SUCCESS;
    case cudaErrorInvalidValue:
      return CUBLAS_STATUS_INVALID_VALUE;
    case cudaErrorMemoryAllocation:
      return CUBLAS_STATUS_ALLOC_FAILED;
    case cudaErrorInvalidResourceHandle:
      return CUBLAS_STATUS_NOT_INITIALIZED;
    default:
      return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}

}  // namespace emulation
