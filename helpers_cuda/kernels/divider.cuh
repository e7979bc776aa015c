#pragma once

#include <cuda_runtime.h>

#include <bit>
#include <cstdint>

namespace ndops::cuda {

/// Divides by a positive number that the host knows, with a multiplication: a GPU takes about a
/// hundred instructions for a 64-bit division. Exact for every dividend from 0 to 2^63 - 1, after
/// Granlund and Montgomery, "Division by invariant integers using multiplication".
class Divider {
 public:
  struct Result {
    int64_t quotient;
    int64_t remainder;
  };

  Divider() = default;
  explicit Divider(int64_t divisor)
      : divisor_(divisor),
        shift_(static_cast<int>(std::bit_width(static_cast<uint64_t>(divisor - 1)))) {
    const __uint128_t excess = (uint64_t{1} << shift_) - divisor;
    multiplier_ = static_cast<uint64_t>((excess << 64) / divisor) + 1;
  }

  __host__ __device__ int64_t divisor() const { return divisor_; }

  __device__ Result divide(int64_t dividend) const {
    const auto quotient =
        static_cast<int64_t>((__umul64hi(dividend, multiplier_) + dividend) >> shift_);
    return {quotient, dividend - quotient * divisor_};
  }

 private:
  int64_t divisor_ = 1;
  uint64_t multiplier_ = 1;
  int shift_ = 0;
};

/// The same for numbers below 2^31, in a quarter of the instructions.
class SmallDivider {
 public:
  struct Result {
    int quotient;
    int remainder;
  };

  explicit SmallDivider(int64_t divisor)
      : divisor_(static_cast<int>(divisor)),
        shift_(static_cast<int>(std::bit_width(static_cast<uint64_t>(divisor - 1)))),
        multiplier_(static_cast<unsigned>((((int64_t{1} << shift_) - divisor) << 32) / divisor) +
                    1) {}

  __host__ __device__ int divisor() const { return divisor_; }

  __device__ Result divide(int dividend) const {
    const auto quotient = static_cast<int>((__umulhi(dividend, multiplier_) + dividend) >> shift_);
    return {quotient, dividend - quotient * divisor_};
  }

 private:
  int divisor_;
  int shift_;
  unsigned multiplier_;
};

}  // namespace ndops::cuda
