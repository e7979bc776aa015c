#include "helpers_cuda/runtime/cublas.h"

#include <cublas_v2.h>
#include <dlfcn.h>

#include <cstdlib>

#include "helpers_cuda/runtime/stream.h"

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
  NDOPS_IMPORT(sgemm, cublasSgemm_v2_64);
  NDOPS_IMPORT(dgemm, cublasDgemm_v2_64);
  NDOPS_IMPORT(sgemm_batched, cublasSgemmStridedBatched_64);
  NDOPS_IMPORT(dgemm_batched, cublasDgemmStridedBatched_64);
#undef NDOPS_IMPORT
  // NOLINTEND(bugprone-macro-parentheses)
};

template <class T, class Single, class Batched>
void multiply(const LaunchContext& context, const Gemm<T>& p, Single single, Batched batched) {
  const Cublas& cublas = Cublas::instance();
  CudaStream& stream = CudaStream::of(context);
  const std::lock_guard lock(stream.cublas().mutex);
  cublasHandle_t& handle = stream.cublas().handle;
  cudaStream_t native = stream.native();
  if (handle == nullptr) {
    cublasHandle_t created = nullptr;
    cublas.check(cublas.create(&created), "start");
    cublas.check(cublas.set_stream(created, native), "take a stream");
    handle = created;
  }
  const cublasMath_t mode = p.allow_tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH;
  cublas.check(cublas.set_math_mode(handle, mode), "set the precision");
  const cublasOperation_t op_a = p.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cublasOperation_t op_b = p.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
  cublas.check(p.batch == 1
                   ? single(handle, op_a, op_b, p.m, p.n, p.k, &p.alpha, p.a.data, p.a.leading,
                            p.b.data, p.b.leading, &p.beta, p.c.data, p.c.leading)
                   : batched(handle, op_a, op_b, p.m, p.n, p.k, &p.alpha, p.a.data, p.a.leading,
                             p.a.batch_stride, p.b.data, p.b.leading, p.b.batch_stride, &p.beta,
                             p.c.data, p.c.leading, p.c.batch_stride, p.batch),
               "multiply matrices");
}

}  // namespace

void gemm(const LaunchContext& context, const Gemm<float>& product) {
  multiply(context, product, Cublas::instance().sgemm, Cublas::instance().sgemm_batched);
}

void gemm(const LaunchContext& context, const Gemm<double>& product) {
  multiply(context, product, Cublas::instance().dgemm, Cublas::instance().dgemm_batched);
}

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
