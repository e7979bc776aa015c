#include "helpers_cuda/components/words.cuh"

#include "core/convert_element.h"
#include "helpers_cuda/kernels/pack.cuh"

namespace ndops::cuda {
namespace {

/// A value whose == is the op's: NaN equals nothing, and any byte but zero is the same true.
template <class T>
__device__ auto comparable(const T* pixel) {
  if constexpr (HalfFloat<T>) {
    return static_cast<float>(*pixel);
  } else if constexpr (std::is_same_v<T, bool>) {
    return *reinterpret_cast<const uint8_t*>(pixel) != 0 ? 1 : 0;
  } else {
    return *pixel;
  }
}

/// Which foreground pixels equal each of their earlier neighbours.
struct Equalities {
  unsigned foreground;
  unsigned left;
  unsigned up;
  unsigned up_left;
  unsigned up_right;

  /// Equality is transitive, so where pixels go on side by side, one link joins their runs.
  __device__ Links links() const {
    return {left & 1U, up & ~(left & (up << 1)), up_left & ~up & ~left,
            up_right & ~up & ~(left >> 1)};
  }
};

/// A warp votes on 32 words in turn, a lane a pixel, and each lane keeps one word's results. The
/// neighbours that it loads were just loaded by other lanes or warps, so they come from cache.
template <class T, bool Diagonals>
__global__ void compare_pixels(const T* __restrict__ images, WordGrid grid, Runs* __restrict__ runs,
                               Links* __restrict__ links) {
  const int lane = lane_in_warp();
  for (const int64_t own_word : thread_items(round_up(grid.words, kWarpSize))) {
    const int64_t first_word = own_word - lane;
    const auto [first_row, first_column] = grid.words_per_row.divide(first_word);
    int64_t y = grid.height.divide(first_row).remainder;
    int64_t x = first_column * kWordPixels + lane;
    const T* row = images + first_row * grid.width;
    Equalities kept{};
#pragma unroll 4
    for (int turn = 0; turn < kWarpSize; ++turn) {
      const bool inside = x < grid.width && first_word + turn < grid.words;
      // Background stands in for what is outside, so that no load waits for another's result.
      const auto at = [&](bool exists, int64_t offset) {
        return inside && exists ? comparable(row + x + offset) : 0;
      };
      const auto value = at(true, 0);
      const auto left = at(x > 0, -1);
      const auto up = at(y > 0, -grid.width);
      const auto up_left = at(Diagonals && y > 0 && x > 0, -grid.width - 1);
      const auto up_right = at(Diagonals && y > 0 && x + 1 < grid.width, -grid.width + 1);
      const unsigned foreground = __ballot_sync(kAllLanes, value != 0);
      const auto equals = [&](auto other) {
        return foreground & __ballot_sync(kAllLanes, value == other);
      };
      const Equalities found{foreground, equals(left), equals(up), Diagonals ? equals(up_left) : 0,
                             Diagonals ? equals(up_right) : 0};
      if (turn == lane) kept = found;

      x += kWordPixels;
      if (x - lane >= grid.width) {
        x = lane;
        row += grid.width;
        if (++y == grid.height.divisor()) y = 0;
      }
    }
    if (own_word >= grid.words) continue;
    runs[own_word] = {kept.foreground, kept.foreground & ~(kept.left & ~1U)};
    links[own_word] = kept.links();
  }
}

}  // namespace

void find_runs(const LaunchContext& context, const Tensor& images, const WordGrid& grid,
               bool diagonals, Runs* runs, Links* links) {
  dispatch<kNumbersAndBool>(images.dtype(), [&]<class T>() {
    using Pixel = std::conditional_t<kIntegers.contains(kDTypeOf<T>), Bits<sizeof(T)>, T>;
    launch(context, thread_for_each(grid.words),
           diagonals ? compare_pixels<Pixel, true> : compare_pixels<Pixel, false>,
           reinterpret_cast<const Pixel*>(images.bytes()), grid, runs, links);
  });
}

}  // namespace ndops::cuda
