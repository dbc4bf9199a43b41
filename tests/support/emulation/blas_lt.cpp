#include <cstring>

#include <cublasLt.h>

#include "gemm.hpp"

namespace emulation {
namespace {

template <class Field>
cublasStatus_t set_attribute(Field& field, const void* value, std::size_t bytes) {
  const auto set = [&] {
    require(bytes == sizeof field, cudaErrorInvalidValue, "an attribute of the wrong size");
    std::memcpy(static_cast<void*>(&field), value, bytes);
  };
  return enter_blas(set, Call::freeing);
}

/// Checks that the descriptors fit together, and returns a hash of them.
std::uint64_t problem_of(cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a,
                         cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c,
                         cublasLtMatrixLayout_t d) {
  require(a->columns == b->rows && d->rows == a->rows && d->columns == b->columns &&
              c->rows == d->rows && c->columns == d->columns && c->type == d->type,
          cudaErrorInvalidValue, "matrices that do not fit together");
  require((operation->scale == CUDA_R_16F) == (operation->compute == CUBLAS_COMPUTE_16F),
          cudaErrorInvalidValue, "scalars of another type than the sums");
  require((operation->bias != nullptr) == (operation->epilogue == CUBLASLT_EPILOGUE_BIAS),
          cudaErrorInvalidValue, "a bias without its epilogue, or the reverse");
  std::uint64_t hash = operation->compute + operation->epilogue;
  for (const int size : {a->rows, a->columns, b->columns}) hash = hash * 1000003 + size;
  return hash;
}

Stack stack_of(const void* data, cublasLtMatrixLayout_t layout) {
  require(reinterpret_cast<std::uintptr_t>(data) % 256 == 0, cudaErrorIllegalAddress,
          "a matrix that lacks the 256-byte alignment that the heuristic assumes");
  return {data, layout->type, layout->rows, layout->columns, layout->leading, 0};
}

}  // namespace
}  // namespace emulation

cublasStatus_t cublasLtMatmulDescInit(cublasLtMatmulDesc_t operation, cublasComputeType_t compute,
                                      cudaDataType scale) {
  *operation = {compute, scale, CUBLASLT_EPILOGUE_DEFAULT, nullptr};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t operation,
                                              cublasLtMatmulDescAttributes_t name,
                                              const void* value, std::size_t bytes) {
  return name == CUBLASLT_MATMUL_DESC_EPILOGUE
             ? emulation::set_attribute(operation->epilogue, value, bytes)
             : emulation::set_attribute(operation->bias, value, bytes);
}

cublasStatus_t cublasLtMatrixLayoutInit(cublasLtMatrixLayout_t layout, cudaDataType type, int rows,
                                        int columns, int leading) {
  *layout = {type, rows, columns, leading};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceInit(cublasLtMatmulPreference_t preference) {
  *preference = {0, CUBLASLT_REDUCTION_SCHEME_MASK};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t name,
                                                    const void* value, std::size_t bytes) {
  return name == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES
             ? emulation::set_attribute(preference->workspace, value, bytes)
             : emulation::set_attribute(preference->reductions, value, bytes);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle,
                                              cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t* results,
                                              int* found) {
  using namespace emulation;
  *found = 0;
  if (settings().lacks_epilogues) return CUBLAS_STATUS_NOT_SUPPORTED;
  return enter_blas([&] {
    check_handle(handle);
    require(wanted > 0, cudaErrorInvalidValue, "no algorithm was asked for");
    results[(*found)++] = {{problem_of(operation, a, b, c, d), *preference}};
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                              const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                              const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                              std::size_t workspace_bytes, cudaStream_t stream) {
  using namespace emulation;
  return enter_blas([&] {
    check_handle(handle);
    require(algorithm->problem == problem_of(operation, a_layout, b_layout, c_layout, d_layout),
            cudaErrorInvalidValue, "an algorithm that was chosen for another product");
    require(algorithm->uses.workspace <= workspace_bytes &&
                reinterpret_cast<std::uintptr_t>(workspace) % 256 == 0 &&
                owner(workspace, workspace_bytes) == current_device(),
            cudaErrorInvalidValue, "a workspace that is misaligned, small or not on the device");
    require((algorithm->uses.reductions & ~CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE) == 0,
            cudaErrorInvalidValue, "the parts of a split product may be summed in half precision");
    Gemm gemm{{stack_of(a, a_layout), stack_of(b, b_layout), stack_of(d, d_layout)},
              stack_of(c, c_layout),
              a_layout->columns,
              1,
              operation->compute};
    if (operation->bias != nullptr) {
      gemm.bias.emplace(operation->bias, d_layout->type, d_layout->rows, 1, d_layout->rows, 0);
    }
    gemm.submit(alpha, beta, stream);
    ++counters().epilogues;
  });
}
