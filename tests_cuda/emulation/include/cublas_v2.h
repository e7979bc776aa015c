#pragma once

// The part of cuBLAS that helpers_cuda/ uses. The emulated plug-in exports it and loads itself.

#include <cuda_runtime.h>

#define CUBLAS_VER_MAJOR 13

enum cublasStatus_t {
  CUBLAS_STATUS_SUCCESS = 0,
  CUBLAS_STATUS_NOT_INITIALIZED = 1,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
};
enum cublasOperation_t { CUBLAS_OP_N = 0, CUBLAS_OP_T = 1 };
enum cublasMath_t { CUBLAS_DEFAULT_MATH = 0, CUBLAS_TF32_TENSOR_OP_MATH = 3 };
enum libraryPropertyType { MAJOR_VERSION, MINOR_VERSION };
using cublasHandle_t = struct cublasContext*;

#pragma GCC visibility push(default)
extern "C" {

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle);
cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value);
const char* cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);

// The signatures of the products, each followed by a semicolon here and by a body in cublas.cc.
#define NDOPS_GEMM(name, T)                                                                     \
  cublasStatus_t name(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,    \
                      int64_t m, int64_t n, int64_t k, const T* alpha, const T* a, int64_t lda, \
                      const T* b, int64_t ldb, const T* beta, T* c, int64_t ldc)
#define NDOPS_BATCHED_GEMM(name, T)                                                             \
  cublasStatus_t name(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,    \
                      int64_t m, int64_t n, int64_t k, const T* alpha, const T* a, int64_t lda, \
                      long long stride_a, const T* b, int64_t ldb, long long stride_b,          \
                      const T* beta, T* c, int64_t ldc, long long stride_c, int64_t batch)

NDOPS_GEMM(cublasSgemm_v2_64, float);
NDOPS_GEMM(cublasDgemm_v2_64, double);
NDOPS_BATCHED_GEMM(cublasSgemmStridedBatched_64, float);
NDOPS_BATCHED_GEMM(cublasDgemmStridedBatched_64, double);
}
#pragma GCC visibility pop
