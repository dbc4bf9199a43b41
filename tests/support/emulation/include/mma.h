#pragma once

// The tensor cores' 16x16x16 products. Each lane computes half a row of the result by itself, so
// these calls order nothing between lanes, and a missing __syncwarp() shows. The rows are dealt out
// unlike any GPU's, so a kernel that assumes a layout is wrong here.
// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names

#include <algorithm>
#include <type_traits>

#include <cuda_fp16.h>
#include <cuda_runtime.h>

namespace emulation {

struct Share {
  int row;
  int first_column;
};

/// Checks the documented rules of a matrix, and that it lies in the block's shared memory.
Share use_matrix(const void* first, unsigned leading, unsigned value_size);
/// sums += left right, for 16 values and [16][8].
void multiply_share(const float* left, const float* right, float* sums);
void widen(const __half* from, unsigned leading, int lines, int length, float* to);

}  // namespace emulation

namespace nvcuda::wmma {

struct matrix_a {};
struct matrix_b {};
struct accumulator {};
struct row_major {};
struct col_major {};
enum layout_t { mem_row_major };

template <class Use, int M, int N, int K, class T, class Order = void>
struct fragment;

template <>
struct fragment<matrix_a, 16, 16, 16, __half, row_major> {
  float emulated[16];
};

template <class Order>
struct fragment<matrix_b, 16, 16, 16, __half, Order> {
  float emulated[16 * 8];
};

template <class T>
struct fragment<accumulator, 16, 16, 16, T> {
  static constexpr int num_elements = 8;
  T x[num_elements];
};

template <class T>
using Sums = fragment<accumulator, 16, 16, 16, T>;
using Left = fragment<matrix_a, 16, 16, 16, __half, row_major>;
template <class Order>
using Right = fragment<matrix_b, 16, 16, 16, __half, Order>;

template <class T>
void fill_fragment(Sums<T>& sums, T value) {
  std::fill_n(sums.x, 8, value);
}

inline void load_matrix_sync(Left& left, const __half* from, unsigned leading) {
  const emulation::Share share = emulation::use_matrix(from, leading, 2);
  emulation::widen(from + share.row * leading, leading, 1, 16, left.emulated);
}

template <class Order>
void load_matrix_sync(Right<Order>& right, const __half* from, unsigned leading) {
  const int first = emulation::use_matrix(from, leading, 2).first_column;
  if constexpr (std::is_same_v<Order, row_major>) {
    emulation::widen(from + first, leading, 16, 8, right.emulated);
  } else {
    float columns[8 * 16];
    emulation::widen(from + first * leading, leading, 8, 16, columns);
    for (int i = 0; i < 16 * 8; ++i) right.emulated[i] = columns[i % 8 * 16 + i / 8];
  }
}

template <class T>
void load_matrix_sync(Sums<T>& sums, const T* from, unsigned leading, layout_t /*layout*/) {
  const emulation::Share share = emulation::use_matrix(from, leading, sizeof(T));
  std::copy_n(from + share.row * leading + share.first_column, 8, sums.x);
}

template <class T>
void store_matrix_sync(T* to, const Sums<T>& sums, unsigned leading, layout_t /*layout*/) {
  const emulation::Share share = emulation::use_matrix(to, leading, sizeof(T));
  std::copy_n(sums.x, 8, to + share.row * leading + share.first_column);
}

/// Sums in half precision are rounded after every 16 terms.
template <class T, class Order>
void mma_sync(Sums<T>& result, const Left& left, const Right<Order>& right, const Sums<T>& sums) {
  if constexpr (std::is_same_v<T, float>) {
    result = sums;
    emulation::multiply_share(left.emulated, right.emulated, result.x);
  } else {
    float wide[8];
    emulation::widen(sums.x, 8, 1, 8, wide);
    emulation::multiply_share(left.emulated, right.emulated, wide);
    std::transform(wide, wide + 8, result.x, [](float x) { return __float2half_rn(x); });
  }
}

}  // namespace nvcuda::wmma

// NOLINTEND(readability-identifier-naming)
