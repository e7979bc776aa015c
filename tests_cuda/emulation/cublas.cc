#include <cublas_v2.h>

#include <vector>

struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasMath_t mode = CUBLAS_DEFAULT_MATH;
};

namespace {

using ndops::emulation::Range;

/// A batch of column-major matrices that read as [rows, columns] once `op` is applied.
template <class T>
struct Operand {
  T* data;
  cublasOperation_t op;
  int64_t rows;
  int64_t columns;
  int64_t leading;
  int64_t stride;

  int64_t stored_rows() const { return op == CUBLAS_OP_N ? rows : columns; }
  bool is_valid() const {
    return rows >= 0 && columns >= 0 && stride >= 0 &&
           leading >= std::max<int64_t>(stored_rows(), 1);
  }
  int64_t offset(int64_t matrix, int64_t row, int64_t column) const {
    return matrix * stride + (op == CUBLAS_OP_N ? column * leading + row : row * leading + column);
  }
  T& at(int64_t matrix, int64_t row, int64_t column) const {
    return data[offset(matrix, row, column)];
  }
  Range range(int64_t batch) const {
    if (rows == 0 || columns == 0) return {nullptr, 0};
    return {data, (offset(batch - 1, rows - 1, columns - 1) + 1) * sizeof(T)};
  }
};

template <class T>
T rounded_input(T value, cublasMath_t mode) {
  if constexpr (std::is_same_v<T, float>) {
    constexpr uint32_t kDropped = (1U << 13) - 1;
    if (mode == CUBLAS_TF32_TENSOR_OP_MATH && std::isfinite(value)) {
      return std::bit_cast<float>((std::bit_cast<uint32_t>(value) + kDropped / 2 + 1) & ~kDropped);
    }
  }
  return value;
}

template <class T>
void multiply(Operand<const T> a, Operand<const T> b, Operand<T> c, int64_t batch, T alpha, T beta,
              cublasMath_t mode) {
  const int64_t m = c.rows;
  std::vector<T> left(m * a.columns);
  std::vector<T> sums(m);
  for (int64_t matrix = 0; matrix < batch; ++matrix) {
    for (int64_t p = 0; p < a.columns; ++p) {
      for (int64_t i = 0; i < m; ++i) left[p * m + i] = rounded_input(a.at(matrix, i, p), mode);
    }
    for (int64_t j = 0; j < c.columns; ++j) {
      std::fill(sums.begin(), sums.end(), 0);
      for (int64_t p = 0; p < a.columns; ++p) {
        const T right = rounded_input(b.at(matrix, p, j), mode);
        for (int64_t i = 0; i < m; ++i) sums[i] += left[p * m + i] * right;
      }
      for (int64_t i = 0; i < m; ++i) {
        T& result = c.at(matrix, i, j);
        result = alpha * sums[i] + (beta == 0 ? 0 : beta * result);
      }
    }
  }
}

template <class T>
NDOPS_BATCHED_GEMM(queue_gemm, T) {
  if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  const Operand<const T> left{a, op_a, m, k, lda, stride_a};
  const Operand<const T> right{b, op_b, k, n, ldb, stride_b};
  const Operand<T> result{c, CUBLAS_OP_N, m, n, ldc, stride_c};
  if (!left.is_valid() || !right.is_valid() || !result.is_valid() || batch < 0 ||
      alpha == nullptr || beta == nullptr) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  if (m == 0 || n == 0 || batch == 0) return CUBLAS_STATUS_SUCCESS;
  // Results that overlap are undefined; a stride below a column's length always makes them so.
  if (batch > 1 && stride_c < m) return CUBLAS_STATUS_INVALID_VALUE;
  const cudaError_t status = ndops::emulation::queue_library_call(
      handle->stream, {left.range(batch), right.range(batch), result.range(batch)},
      [=, scale = *alpha, kept = *beta, mode = handle->mode] {
        multiply(left, right, result, batch, scale, kept, mode);
      });
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

}  // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) {
  *value = type == MAJOR_VERSION ? CUBLAS_VER_MAJOR : 0;
  return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_EXECUTION_FAILED ? cudaGetErrorString(cudaGetLastError())
                                                  : "emulated: an argument is invalid";
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  handle->mode = mode;
  return CUBLAS_STATUS_SUCCESS;
}

NDOPS_GEMM(cublasSgemm_v2_64, float) {
  return queue_gemm(handle, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);
}

NDOPS_GEMM(cublasDgemm_v2_64, double) {
  return queue_gemm(handle, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);
}

NDOPS_BATCHED_GEMM(cublasSgemmStridedBatched_64, float) {
  return queue_gemm(handle, op_a, op_b, m, n, k, alpha, a, lda, stride_a, b, ldb, stride_b, beta, c,
                    ldc, stride_c, batch);
}

NDOPS_BATCHED_GEMM(cublasDgemmStridedBatched_64, double) {
  return queue_gemm(handle, op_a, op_b, m, n, k, alpha, a, lda, stride_a, b, ldb, stride_b, beta, c,
                    ldc, stride_c, batch);
}
