#include "helpers_cuda/runtime/cublas.h"

#include <cublas_v2.h>
#include <dlfcn.h>

#include <cstdlib>

#include "helpers_cuda/runtime/stream.h"
#include "ndops/float16.h"

#ifndef NDOPS_CUBLAS_FILE
#define NDOPS_CUBLAS_FILE fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR)
#endif

namespace ndops::cuda {
namespace {

void* open_library() {
  const char* named = std::getenv("NDOPS_CUBLAS_LIBRARY");
  const std::string file = named != nullptr && *named != '\0' ? named : NDOPS_CUBLAS_FILE;
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    fail(ErrorCode::unsupported,
         "cuBLAS, which matrix products need, could not be loaded ({}); install it, or name it in "
         "NDOPS_CUBLAS_LIBRARY",
         dlerror());
  }
  return library;
}

class Cublas {
  void* library_ = open_library();

  void* find(const char* name) const {
    void* const function = dlsym(library_, name);
    if (function == nullptr) fail(ErrorCode::unsupported, "the cuBLAS found lacks {}", name);
    return function;
  }

 public:
  /// A load that fails is tried again by the next call.
  static const Cublas& instance() {
    static const Cublas cublas;
    return cublas;
  }

  void check(cublasStatus_t status, std::string_view action) const {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    fail(status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorCode::out_of_memory : ErrorCode::internal,
         "cuBLAS failed to {}: {}", action, status_string(status));
  }

  // NOLINTBEGIN(bugprone-macro-parentheses): it expands to a declaration.
#define NDOPS_IMPORT(member, name) \
  decltype(&name) member = reinterpret_cast<decltype(&name)>(find(#name))
  NDOPS_IMPORT(create, cublasCreate_v2);
  NDOPS_IMPORT(get_property, cublasGetProperty);
  NDOPS_IMPORT(status_string, cublasGetStatusString);
  NDOPS_IMPORT(set_stream, cublasSetStream_v2);
  NDOPS_IMPORT(set_math_mode, cublasSetMathMode);
  NDOPS_IMPORT(gemm, cublasGemmStridedBatchedEx_64);
#undef NDOPS_IMPORT
  // NOLINTEND(bugprone-macro-parentheses)
};

template <class T>
constexpr cudaDataType kDataType = std::is_same_v<T, double>    ? CUDA_R_64F
                                   : std::is_same_v<T, float>   ? CUDA_R_32F
                                   : std::is_same_v<T, Float16> ? CUDA_R_16F
                                                                : CUDA_R_16BF;

}  // namespace

template <class T>
void gemm(const LaunchContext& context, const Gemm<T>& product) {
  const Cublas& cublas = Cublas::instance();
  CudaStream& stream = CudaStream::of(context);
  const std::lock_guard lock(stream.cublas().mutex);
  cublasHandle_t& handle = stream.cublas().handle;
  cudaStream_t native = stream.native();
  if (handle == nullptr) {
    cublasHandle_t created = nullptr;
    cublas.check(cublas.create(&created), "start");
    cublas.check(cublas.set_stream(created, native), "take a stream");
    // Else the parts of a split sum may be rounded to 16 bits before they are added.
    cublas.check(cublas.set_math_mode(created, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
                 "set the precision");
    handle = created;
  }
  constexpr bool kIsDouble = std::is_same_v<T, double>;
  const std::conditional_t<kIsDouble, double, float> one = 1, zero = 0;
  const bool in_tf32 = std::is_same_v<T, float> && product.allow_tf32;
  const cublasComputeType_t precision = kIsDouble ? CUBLAS_COMPUTE_64F
                                        : in_tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                  : CUBLAS_COMPUTE_32F;
  const auto& [m, n, k, batch, a, b, c, transpose_a, transpose_b, allow_tf32] = product;
  cublas.check(cublas.gemm(handle, transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N,
                           transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N, m, n, k, &one, a.data,
                           kDataType<T>, a.leading, a.batch_stride, b.data, kDataType<T>, b.leading,
                           b.batch_stride, &zero, c.data, kDataType<T>, c.leading, c.batch_stride,
                           batch, precision, CUBLAS_GEMM_DEFAULT),
               "multiply matrices");
}

template void gemm(const LaunchContext&, const Gemm<Float16>&);
template void gemm(const LaunchContext&, const Gemm<BFloat16>&);
template void gemm(const LaunchContext&, const Gemm<float>&);
template void gemm(const LaunchContext&, const Gemm<double>&);

std::string describe_cublas() {
  try {
    const Cublas& cublas = Cublas::instance();
    int major = 0;
    int minor = 0;
    cublas.check(cublas.get_property(MAJOR_VERSION, &major), "tell its version");
    cublas.check(cublas.get_property(MINOR_VERSION, &minor), "tell its version");
    return fmt::format("cuBLAS {}.{}", major, minor);
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace ndops::cuda
