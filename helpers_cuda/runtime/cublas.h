#pragma once

#include <cstdint>
#include <mutex>
#include <string>

#include "ndops/launch_context.h"

struct cublasContext;  // NOLINT(readability-identifier-naming): cuBLAS's own name.

// cuBLAS is hundreds of megabytes and few ops need it, so the first product loads it.

namespace ndops::cuda {

/// A batch of matrices in cuBLAS's terms: column-major.
template <class T>
struct Matrices {
  T* data = nullptr;
  /// The distance between columns as stored, which is at least their length.
  int64_t leading = 0;
  /// The distance between matrices; 0 uses one input for the whole batch.
  int64_t batch_stride = 0;
};

/// c = op(a) op(b), where op(a) is [m, k], op(b) is [k, n] and c is [m, n].
/// A row-major product is the same with a and b, and m and n, exchanged.
template <class T>
struct Gemm {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  int64_t batch = 1;
  Matrices<const T> a{};
  Matrices<const T> b{};
  Matrices<T> c{};
  bool transpose_a = false;
  bool transpose_b = false;
  /// Lets tensor cores round float inputs to 10 bits of mantissa.
  bool allow_tf32 = false;
};

/// Queues the products on the context's stream. Without cuBLAS it throws, saying so.
/// T is any float type; those of 16 bits are summed in float32.
template <class T>
void gemm(const LaunchContext& context, const Gemm<T>& product);

/// Its version, or why it is missing.
std::string describe_cublas();

/// One for each stream, so that a handle's workspace is never used by two at once.
struct CublasHandle {
  std::mutex mutex;
  cublasContext* handle = nullptr;
};

}  // namespace ndops::cuda
