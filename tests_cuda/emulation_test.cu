// The emulation must pass a correct kernel and catch the same kernel with a fault put in.

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <gmock/gmock.h>

#include <numeric>
#include <string>
#include <vector>

namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr int kThreads = 128;
constexpr unsigned kAllLanes = ~0U;
constexpr std::string_view kFine = "fine";

class Emulation : public testing::Test {
 protected:
  Emulation() {
    const cudaMemPoolProps properties{cudaMemAllocationTypePinned, {cudaMemLocationTypeDevice, 0}};
    cudaMemPoolCreate(&pool, &properties);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  }

  template <class T = int>
  T* allocate(size_t count) {
    void* block = nullptr;
    EXPECT_EQ(cudaMallocFromPoolAsync(&block, count * sizeof(T), pool, stream), cudaSuccess);
    return static_cast<T*>(block);
  }

  template <class T>
  T* upload(const std::vector<T>& values) {
    T* data = allocate<T>(values.size());
    cudaMemcpyAsync(data, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice, stream);
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
    return data;
  }

  template <class T>
  std::vector<T> download(const T* data, size_t count) {
    std::vector<T> values(count);
    cudaMemcpyAsync(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost, stream);
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
    return values;
  }

  /// kFine, or what went wrong.
  std::string run(void (*kernel)(int*, int), int* data, int argument, unsigned blocks = 1,
                  unsigned threads = kThreads, size_t shared_bytes = 0) {
    const cudaLaunchConfig_t config{blocks, threads, shared_bytes, stream};
    cudaError_t status = cudaLaunchKernelEx(&config, kernel, data, argument);
    if (status == cudaSuccess) status = cudaStreamSynchronize(stream);
    return std::string(status == cudaSuccess ? kFine : cudaGetErrorString(status));
  }

  cudaMemPool_t pool = nullptr;
  cudaStream_t stream = nullptr;
};

/// Sums the threads' numbers in a tree, leaving out the barrier before one level.
__global__ void sum_in_block(int* sums, int unguarded_level) {
  __shared__ int partial[kThreads];
  partial[threadIdx.x] = static_cast<int>(threadIdx.x);
  for (int half = kThreads / 2; half > 0; half /= 2) {
    if (half != unguarded_level) __syncthreads();
    if (static_cast<int>(threadIdx.x) < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

TEST_F(Emulation, CatchesEachRemovedBarrier) {
  constexpr int kBlocks = 16;
  const auto is_right = Each(kThreads * (kThreads - 1) / 2);
  int* sums = allocate(kBlocks);
  EXPECT_EQ(run(sum_in_block, sums, 0, kBlocks), kFine);
  EXPECT_THAT(download(sums, kBlocks), is_right);
  for (int level = 1; level < kThreads; level *= 2) {
    EXPECT_EQ(run(sum_in_block, sums, level, kBlocks), kFine);
    EXPECT_THAT(download(sums, kBlocks), testing::Not(is_right)) << level;
  }
}

__global__ void write_at(int* data, int index) {
  data[index] = 1;
}

__global__ void read_at(int* data, int index) {
  data[0] = data[index];
}

__global__ void write_shared_at(int* data, int index) {
  __shared__ int values[4];
  values[index] = 1;
  data[0] = values[0];
}

TEST_F(Emulation, CatchesAnIndexThatIsOffByOne) {
  for (const int count : {7, 8, 1024}) {
    int* data = upload(std::vector(count, 5));
    EXPECT_EQ(run(write_at, data, count - 1), kFine);
    EXPECT_THAT(run(write_at, data, count), HasSubstr("outside its memory"));
    EXPECT_THAT(run(write_at, data, -1), HasSubstr("outside its memory"));
    // A read faults, or else gives poison.
    for (const int index : {-1, count}) {
      EXPECT_EQ(run(write_at, data, 0), kFine);
      EXPECT_TRUE(run(read_at, data, index) != kFine || download(data, 1)[0] < -1);
    }
  }
  EXPECT_EQ(run(write_shared_at, allocate(1), 3), kFine);
  EXPECT_THAT(run(write_shared_at, allocate(1), 4), HasSubstr("past an array"));
}

TEST_F(Emulation, PoisonsNewAndSharedMemory) {
  EXPECT_THAT(download(allocate<float>(3), 3), Each(testing::IsNan()));
  int* data = allocate(1);
  EXPECT_EQ(run(write_shared_at, data, 0), kFine);
  EXPECT_EQ(download(data, 1)[0], 1);
  EXPECT_EQ(run(write_shared_at, data, 1), kFine);
  EXPECT_LT(download(data, 1)[0], -1);
}

__global__ void load_vector_at(int* data, int index) {
  *reinterpret_cast<uint4*>(data) = *reinterpret_cast<const uint4*>(data + index);
}

TEST_F(Emulation, EnforcesAlignmentAndLaunchLimits) {
  int* data = allocate(16);
  EXPECT_EQ(run(load_vector_at, data, 4), kFine);
  EXPECT_THAT(run(load_vector_at, data, 6), HasSubstr("misaligned"));
  EXPECT_EQ(run(write_at, data, 0, 1, 1024, 48 << 10), kFine);
  EXPECT_THAT(run(write_at, data, 0, 0), HasSubstr("limits"));
  EXPECT_THAT(run(write_at, data, 0, 1U << 31), HasSubstr("limits"));
  EXPECT_THAT(run(write_at, data, 0, 1, 1025), HasSubstr("limits"));
  EXPECT_THAT(run(write_at, data, 0, 1, 1, (48 << 10) + 1), HasSubstr("limits"));
}

TEST_F(Emulation, KeepsTheCardsMemoryApartFromTheHosts) {
  int on_host = 0;
  EXPECT_THAT(run(write_at, &on_host, 0), HasSubstr("points outside the card"));
  const volatile int* on_card = upload(std::vector{1});
  EXPECT_EXIT(on_host = *on_card, testing::KilledBySignal(SIGSEGV), "");
}

TEST_F(Emulation, PutsWorkOffUntilItIsWaitedFor) {
  const int* data = upload(std::vector{7});
  int copy = 0;
  cudaMemcpyAsync(&copy, data, sizeof copy, cudaMemcpyDeviceToHost, stream);
  EXPECT_EQ(copy, 0);
  cudaStreamSynchronize(stream);
  EXPECT_EQ(copy, 7);
}

__global__ void log_arrivals(int* log, int /*unused*/) {
  log[1 + atomicAdd(log, 1)] = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

TEST_F(Emulation, RunsEachThreadOnceInAShuffledOrder) {
  for (const auto& [blocks, threads] : {std::pair{100U, 1U}, std::pair{1U, 100U}}) {
    int* log = upload(std::vector(101, 0));
    EXPECT_EQ(run(log_arrivals, log, 0, blocks, threads), kFine);
    const std::vector<int> order = download(log + 1, 100);
    std::vector<int> all(100);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_NE(order, all);
    EXPECT_TRUE(std::is_permutation(order.begin(), order.end(), all.begin()));
  }
}

__global__ void talk_in_warp(int* results, int reporter) {
  const int self = static_cast<int>(threadIdx.x);
  const int heard[] = {__shfl_sync(kAllLanes, self, 3),
                       __shfl_up_sync(kAllLanes, self, 2),
                       __shfl_down_sync(kAllLanes, self, 2),
                       __shfl_xor_sync(kAllLanes, self, 5),
                       static_cast<int>(__ballot_sync(kAllLanes, self % 32 < 3)),
                       __all_sync(kAllLanes, self >= 32),
                       __any_sync(kAllLanes, self == 0)};
  if (self == reporter) std::copy_n(heard, 7, results);
}

__global__ void wait_apart(int* /*data*/, int in_warp) {
  if (threadIdx.x == 0) {
    __syncthreads();
    return;
  }
  in_warp != 0 ? __syncwarp() : __syncthreads();
}

TEST_F(Emulation, ShufflesAndVotesWithinEachWarp) {
  int* results = allocate(7);
  EXPECT_EQ(run(talk_in_warp, results, 33), kFine);
  EXPECT_THAT(download(results, 7), ElementsAre(35, 33, 35, 36, 7, 1, 0));
  EXPECT_EQ(run(talk_in_warp, results, 30), kFine);
  EXPECT_THAT(download(results, 7), ElementsAre(3, 28, 30, 27, 7, 0, 1));
  EXPECT_THAT(run(wait_apart, results, 0), HasSubstr("different barriers"));
  EXPECT_THAT(run(wait_apart, results, 1), HasSubstr("for ever"));
}

TEST_F(Emulation, MultipliesByCublasRules) {
  cublasHandle_t handle = nullptr;
  cublasCreate_v2(&handle);
  cublasSetStream_v2(handle, stream);
  const float* a = upload<float>({1, 2, 3, 4});
  const float* b = upload<float>({1, 10, 0, 1 + 0x1p-12F});
  auto* c = allocate<float>(4);
  const float one = 1;
  const float zero = 0;
  cublasComputeType_t precision = CUBLAS_COMPUTE_32F;
  // One 2x2 matrix times each of two columns.
  const auto multiply = [&](cublasOperation_t op_a, int64_t lda, int64_t batch) {
    return cublasGemmStridedBatchedEx_64(handle, op_a, CUBLAS_OP_N, 2, 1, 2, &one, a, CUDA_R_32F,
                                         lda, 0, b, CUDA_R_32F, 2, 2, &zero, c, CUDA_R_32F, 2, 2,
                                         batch, precision, CUBLAS_GEMM_DEFAULT);
  };
  EXPECT_EQ(multiply(CUBLAS_OP_N, 2, 2), CUBLAS_STATUS_SUCCESS);
  EXPECT_THAT(download(c, 4), ElementsAre(31, 42, 3 + 0x3p-12F, 4 + 0x4p-12F));
  precision = CUBLAS_COMPUTE_32F_FAST_TF32;
  EXPECT_EQ(multiply(CUBLAS_OP_T, 2, 2), CUBLAS_STATUS_SUCCESS);
  EXPECT_THAT(download(c, 4), ElementsAre(21, 43, 2, 4));
  EXPECT_EQ(multiply(CUBLAS_OP_N, 1, 2), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(multiply(CUBLAS_OP_N, 2, 3), CUBLAS_STATUS_EXECUTION_FAILED);
}

}  // namespace
