#include <cublas_v2.h>

#include <vector>

#include "ndops/float16.h"

struct cublasContext {
  cudaStream_t stream = nullptr;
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
using Sum = std::conditional_t<std::is_same_v<T, double>, double, float>;

template <class T>
Sum<T> rounded_input(T value, cublasComputeType_t precision) {
  if constexpr (std::is_same_v<T, float>) {
    constexpr uint32_t kDropped = (1U << 13) - 1;
    if (precision == CUBLAS_COMPUTE_32F_FAST_TF32 && std::isfinite(value)) {
      return std::bit_cast<float>((std::bit_cast<uint32_t>(value) + kDropped / 2 + 1) & ~kDropped);
    }
  }
  return static_cast<Sum<T>>(value);
}

template <class T>
void multiply(Operand<const T> a, Operand<const T> b, Operand<T> c, int64_t batch,
              cublasComputeType_t precision) {
  const int64_t m = c.rows;
  std::vector<Sum<T>> left(m * a.columns);
  std::vector<Sum<T>> sums(m);
  for (int64_t matrix = 0; matrix < batch; ++matrix) {
    for (int64_t p = 0; p < a.columns; ++p) {
      for (int64_t i = 0; i < m; ++i)
        left[p * m + i] = rounded_input(a.at(matrix, i, p), precision);
    }
    for (int64_t j = 0; j < c.columns; ++j) {
      std::fill(sums.begin(), sums.end(), 0);
      for (int64_t p = 0; p < a.columns; ++p) {
        const Sum<T> right = rounded_input(b.at(matrix, p, j), precision);
        for (int64_t i = 0; i < m; ++i) sums[i] += left[p * m + i] * right;
      }
      for (int64_t i = 0; i < m; ++i) c.at(matrix, i, j) = static_cast<T>(sums[i]);
    }
  }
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

cublasStatus_t cublasSetMathMode(cublasHandle_t /*handle*/, cublasMath_t /*mode*/) {
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int64_t m, int64_t n,
    int64_t k, const void* alpha, const void* a, cudaDataType type_a, int64_t lda,
    long long stride_a, const void* b, cudaDataType type_b, int64_t ldb, long long stride_b,
    const void* beta, void* c, cudaDataType type_c, int64_t ldc, long long stride_c, int64_t batch,
    cublasComputeType_t precision, cublasGemmAlgo_t /*algorithm*/) {
  if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (type_a != type_c || type_b != type_c || batch < 0 ||
      (type_c == CUDA_R_64F) != (precision == CUBLAS_COMPUTE_64F)) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const auto queue = [&]<class T>(T* sums) {
    const Operand<const T> left{static_cast<const T*>(a), op_a, m, k, lda, stride_a};
    const Operand<const T> right{static_cast<const T*>(b), op_b, k, n, ldb, stride_b};
    const Operand<T> result{sums, CUBLAS_OP_N, m, n, ldc, stride_c};
    // Only plain products are emulated.
    if (!left.is_valid() || !right.is_valid() || !result.is_valid() ||
        *static_cast<const Sum<T>*>(alpha) != 1 || *static_cast<const Sum<T>*>(beta) != 0) {
      return CUBLAS_STATUS_INVALID_VALUE;
    }
    if (m == 0 || n == 0 || batch == 0) return CUBLAS_STATUS_SUCCESS;
    // Results that overlap are undefined; a stride below a column's length always makes them so.
    if (batch > 1 && stride_c < m) return CUBLAS_STATUS_INVALID_VALUE;
    const cudaError_t status = ndops::emulation::queue_library_call(
        handle->stream, {left.range(batch), right.range(batch), result.range(batch)},
        [=] { multiply(left, right, result, batch, precision); });
    return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
  };
  if (type_c == CUDA_R_64F) return queue(static_cast<double*>(c));
  if (type_c == CUDA_R_32F) return queue(static_cast<float*>(c));
  if (type_c == CUDA_R_16F) return queue(static_cast<ndops::Float16*>(c));
  return queue(static_cast<ndops::BFloat16*>(c));
}
